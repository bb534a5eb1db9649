# How many nodes, and how much time, does a stronger heuristic save IDA* on Korf's 100?
problem: korf100
algorithm: idastar
heuristic: [manhattan, linear_conflict, pdb]
