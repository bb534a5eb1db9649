# When does searching from both ends expand fewer nodes than searching from one?
algorithm: [ucs, bidirectional, astar, bidirectional_astar, mm]
sweep:
  - {problem: tiles, problem.size: 3, problem.count: 100, heuristic: [misplaced, manhattan]}
  - {problem: grid, problem.size: 256, problem.walls: 0.3, problem.count: 100}
