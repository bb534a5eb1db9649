name: idastar
bound: null    # the longest solution allowed
