name: dfs
bound: null    # the depth bound: the most moves that a solution may have
tree: false    # true is tree search: no CLOSED list, and only states on a node's own path are skipped
