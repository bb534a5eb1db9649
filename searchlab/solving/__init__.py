"""One search: a problem, a heuristic and an algorithm give a result."""
