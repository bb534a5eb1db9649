# How does a higher weight change the nodes and the solution's cost, and does reopening nodes help?
w: [1.5, 2, 3, 5]
reopen: [always, never]
sweep:
  - {problem: korf100}
  - {problem: grid, problem.size: 512, problem.walls: 0.35, problem.count: 100, w: [1, 1.5, 2, 3, 5]}
