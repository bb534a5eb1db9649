name: bfs
bound: null    # the longest solution allowed
tree: false    # true keeps no CLOSED, and avoids only ancestors
