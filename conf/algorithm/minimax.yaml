name: minimax
bound: null       # the depth at which the heuristic stands in for the value
width: null       # try only this many moves, the best by the heuristic
unordered: false  # true tries the moves in the problem's order, not the heuristic's
