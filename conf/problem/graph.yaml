# Shortest paths in a graph from a DIMACS, GraphML or CSV file
kind: graph
file: null
start: null
goal: null
queries: null      # a CSV of start,goal
count: null        # 10 seeded queries, or all of a file's
seed: 0
directed: null     # CSV edges go both ways unless this is true; other formats say for themselves
weight: null       # the column or attribute that holds the costs
coordinates: null  # a CSV of node,x,y or a DIMACS .co
estimates: null    # a CSV of node,h
