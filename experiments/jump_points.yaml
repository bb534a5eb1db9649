# On what kind of map does jump point search save the most nodes and time?
problem: grid
algorithm: [astar, jps]
sweep:
  - {problem.size: 512, problem.count: 100, problem.walls: [0.01, 0.1, 0.2, 0.35]}
