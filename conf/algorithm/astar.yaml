name: astar
tree: false    # true is tree search: no CLOSED list, and only states on a node's own path are skipped
horizon: null  # D in the weightings pohl and inverse_depth; null estimates the solution's length from h
duplicates: auto  # find them when a node is generated (eager) or selected (lazy); auto chooses
