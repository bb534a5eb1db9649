# Under the same bound, does a weight that varies along the path beat a constant one?
problem: korf100
heuristic: linear_conflict
w: [1.5, 2, 3]
weighting: [constant, inverse_depth, pohl, xdp, xup]
limits: {expanded: 20000000}
