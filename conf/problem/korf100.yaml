# Korf's 100 15-puzzles (1985), with their optimal lengths
kind: tiles
shipped: korf100
count: null
order: null
costs: unit
