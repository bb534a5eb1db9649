name: branch_and_bound
bound: null    # the longest solution allowed
