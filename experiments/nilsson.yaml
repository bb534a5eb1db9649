# How many nodes do Nilsson's three heuristics save on the 8-puzzle, and are the solutions optimal?
problem:
  goal: 1 2 3 8 0 4 7 6 5
  count: 200
heuristic: [zero, misplaced, manhattan, manhattan+3*sequence]
