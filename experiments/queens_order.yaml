# How many backtracks does a good order of the rules save on N queens, and how many does jumping?
sweep:
  - problem: queens
    problem.size: [4, 8, 12, 16, 20, 24]
    algorithm: [backtrack, backjump]
    heuristic: [zero, diagonal]
