# With no heuristic, what do the classic methods pay in nodes, in memory and in solution length?
problem:
  size: 3
  depth: 16
  count: 50
sweep:
  - {algorithm: [bfs, ucs, iddfs, bidirectional, dfs]}
  - {algorithm: dfs, algorithm.bound: 20}
  - {algorithm: backtrack, algorithm.bound: 20, heuristic: zero}
