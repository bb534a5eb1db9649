# Acyclic AND/OR graphs: seeded, or a CSV of problem,parts,cost
kind: andor
file: null
start: null      # by default the first row's problem
goal: null       # the primitive problems
estimates: null  # a CSV of node,h
size: null       # 40 problems in a seeded graph
count: null      # 10 seeded graphs
seed: 0
