# On N queens, how many backtracks are saved by a good order of moves, and how many by backjumping?
sweep:
  - problem: queens
    problem.size: [4, 8, 12, 16, 20, 24]
    algorithm: [backtrack, backjump]
    heuristic: [zero, diagonal]
