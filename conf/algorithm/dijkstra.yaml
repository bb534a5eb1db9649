# Another name for ucs
name: ucs
tree: false    # true is tree search: no CLOSED list, and only states on a node's own path are skipped
duplicates: auto  # find them when a node is generated (eager) or selected (lazy); auto chooses
