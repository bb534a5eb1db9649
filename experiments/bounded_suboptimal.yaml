# Which algorithm needs the fewest nodes to find a solution of at most w times the optimal cost?
algorithm: [astar, focal, ees, dps]
w: [1.2, 2]
instances: 1-25
limits: {expanded: 300000}
reference: {seconds: 0}
sweep:
  - {problem: korf100, problem.costs: [unit, inverse]}
  - {problem: pancake, problem.size: 10, problem.count: 25, problem.costs: heavy}
  - {problem: tsp, problem.size: 20, problem.count: 25}
  - {problem: grid, problem.size: 256, problem.walls: 0.35, problem.count: 25}
