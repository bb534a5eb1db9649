# How good is each anytime algorithm's best solution after a given number of expansions?
problem: korf100
instances: 1-25
algorithm: [astar, awastar, arastar]
w: [1.5, 3]
limits: {expanded: 3000000}
