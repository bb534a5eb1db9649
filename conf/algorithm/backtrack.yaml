name: backtrack
bound: null    # the longest solution allowed
