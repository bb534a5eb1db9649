name: greedy
tree: false    # true is tree search: no CLOSED list, and only states on a node's own path are skipped
