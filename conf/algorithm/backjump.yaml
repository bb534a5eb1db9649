name: backjump
bound: null    # the longest solution allowed
