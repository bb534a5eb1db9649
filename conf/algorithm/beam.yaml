name: beam
width: 100  # how many nodes are expanded at each depth
