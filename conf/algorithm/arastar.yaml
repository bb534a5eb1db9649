name: arastar
step: 0.5  # the weight falls by this much in each round
duplicates: auto  # find them when a node is generated (eager) or selected (lazy); auto chooses
