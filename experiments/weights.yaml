# What does a higher weight save and cost, and is it worth reopening closed nodes?
w: [1.5, 2, 3, 5]
reopen: [always, never]
sweep:
  - {problem: korf100}
  - {problem: grid, problem.size: 512, problem.walls: 0.35, problem.count: 100, w: [1, 1.5, 2, 3, 5]}
