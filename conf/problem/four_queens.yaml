# Four queens, for tracing algorithm=backtrack by hand
kind: queens
size: 4
