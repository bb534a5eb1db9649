# Nilsson's 8-puzzle that takes 5 moves
kind: tiles
start: 2 8 3 1 6 4 7 0 5
goal: 1 2 3 8 0 4 7 6 5
order: null
costs: unit
