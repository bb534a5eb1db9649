# When does a higher weight make weighted A* slower?
w: [1.5, 2, 3, 5, 10, 100]
instances: 1-25
limits: {expanded: 500000}
reference: {seconds: 0}
sweep:
  - {problem: korf100, problem.costs: [unit, inverse]}
  - {problem: hanoi, problem.size: 12, problem.start: random, problem.count: 25}
