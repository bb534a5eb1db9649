# How do the nodes and the branching factor grow with depth, as in Russell and Norvig's table?
problem:
  size: 3
  depth: [8, 12, 16, 20, 24]
  count: 100
sweep:
  - {algorithm: bfs}
  - {algorithm: astar, heuristic: [misplaced, manhattan]}
