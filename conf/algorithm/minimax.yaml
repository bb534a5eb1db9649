name: minimax
bound: null       # how many moves to look ahead; the heuristic then estimates the value
width: null       # in each position, try only this many of the moves that look best
unordered: false  # true tries the moves in the problem's order, not sorted by the heuristic
