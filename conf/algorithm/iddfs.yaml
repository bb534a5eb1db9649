name: iddfs
bound: null    # the longest solution allowed
