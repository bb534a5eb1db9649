# How far does a better order of moves bring alpha-beta's branching factor down from b towards √b?
problem: game_tree
algorithm: alphabeta
sweep:
  - {problem.branching: 9, problem.depth: 8, problem.order: [worst, best], problem.count: 3}
  - problem.branching: 9
    problem.depth: 8
    heuristic: [zero, true_value+noise, true_value+0.3*noise, true_value+0.1*noise, true_value]
