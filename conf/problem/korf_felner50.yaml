# Korf and Felner's 50 24-puzzles (2002), with their optimal lengths
kind: tiles
shipped: korf_felner50
count: null
order: null
costs: unit
