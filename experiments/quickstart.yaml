# What do a better heuristic and a higher weight save on the 8-puzzle, and at what cost?
problem:
  size: 3
  count: 50
sweep:
  - {algorithm: bfs}
  - {algorithm: [astar, idastar], heuristic: [misplaced, manhattan]}
  - {algorithm: astar, heuristic: manhattan, w: [1.5, 2, 5]}
  - {algorithm: greedy, heuristic: manhattan}
