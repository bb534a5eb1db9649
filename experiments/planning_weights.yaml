# What does a weight save and cost in planning, with a weak, a strong and an inadmissible heuristic?
problem: couriers
heuristic: [hmax, lmcut, hff]
w: [1, 1.5, 2, 5]
