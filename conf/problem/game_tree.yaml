# Seeded uniform game trees
kind: game_tree
branching: 4
depth: 6
order: random  # best: the best move is always first; worst: nothing can be cut off
count: null    # 10 trees
seed: 0
