name: ucs
tree: false    # true keeps no CLOSED, and avoids only ancestors
