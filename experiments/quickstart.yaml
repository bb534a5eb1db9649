# Do a better heuristic and a higher weight save nodes on the 8-puzzle, and do solutions get longer?
problem:
  size: 3
  count: 50
sweep:
  - {algorithm: bfs}
  - {algorithm: [astar, idastar], heuristic: [misplaced, manhattan]}
  - {algorithm: astar, heuristic: manhattan, w: [1.5, 2, 5]}
  - {algorithm: greedy, heuristic: manhattan}
