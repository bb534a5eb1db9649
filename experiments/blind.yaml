# With no heuristic, how do the classic algorithms compare in nodes, memory and solution length?
problem:
  size: 3
  depth: 16
  count: 50
sweep:
  - {algorithm: [bfs, ucs, iddfs, bidirectional, dfs]}
  - {algorithm: dfs, algorithm.bound: 20}
  - {algorithm: backtrack, algorithm.bound: 20, heuristic: zero}
