name: hill_climbing
sideways: 100  # the most moves in a row that leave h as it is
