# A tree of nine nodes, for tracing algorithm=backtrack_graph by hand
kind: graph
shipped: backtrack_tree
start: A
goal: H
