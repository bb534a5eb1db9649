# For the same guarantee, does a weight that varies along the path need fewer nodes than a fixed one?
problem: korf100
heuristic: linear_conflict
w: [1.5, 2, 3]
weighting: [constant, inverse_depth, pohl, xdp, xup]
limits: {expanded: 20000000}
