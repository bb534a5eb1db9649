name: bidirectional_astar
