# Nilsson's 8-puzzle that takes 18 moves; heuristic=manhattan+3*sequence generates 43 nodes
kind: tiles
start: 2 1 6 4 0 8 7 5 3
goal: 1 2 3 8 0 4 7 6 5
order: null
costs: unit
