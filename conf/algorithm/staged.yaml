name: staged
capacity: 10000
keep: 100
horizon: null  # D of the weightings by depth; by default the start's h in steps
