name: greedy
tree: false    # true keeps no CLOSED, and avoids only ancestors
