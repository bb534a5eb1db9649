# The roads of Romania, from Russell and Norvig's textbook
kind: graph
shipped: romania
start: Arad
goal: Bucharest
queries: null
