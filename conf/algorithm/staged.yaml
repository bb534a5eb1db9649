name: staged
capacity: 10000  # when this many nodes are stored, most of them are discarded
keep: 100  # how many of the best open nodes are then kept, with their paths
horizon: null  # D in the weightings pohl and inverse_depth; null estimates the solution's length from h
