name: awastar
duplicates: auto  # find them when a node is generated (eager) or selected (lazy); auto chooses
