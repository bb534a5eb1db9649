name: backtrack_graph
