name: astar
tree: false    # true keeps no CLOSED, and avoids only ancestors
horizon: null  # D of the weightings by depth; by default the start's h in steps
