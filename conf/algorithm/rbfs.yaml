name: rbfs
bound: null    # the depth bound: the most moves that a solution may have
