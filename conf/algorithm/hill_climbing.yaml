name: hill_climbing
sideways: 100  # how many moves in a row may leave h unchanged
