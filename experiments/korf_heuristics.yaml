# What is a stronger heuristic worth to IDA* on Korf's 100, in nodes and in time?
problem: korf100
algorithm: idastar
heuristic: [manhattan, linear_conflict, pdb]
