# How weak must the heuristic be before bidirectional search beats A*?
problem: pancake
algorithm: [astar, mm, nbs, bae]
sweep:
  - {problem.size: 10, problem.count: 30, heuristic.k: [0, 1, 2, 3, 4]}
