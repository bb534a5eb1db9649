name: branch_and_bound
bound: null    # the depth bound: the most moves that a solution may have
