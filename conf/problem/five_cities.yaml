# Five cities and six roads, for uniform-cost search by hand
kind: graph
shipped: five_cities
start: A
goal: E
queries: null
