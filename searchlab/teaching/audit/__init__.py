"""Is a heuristic admissible and consistent, and how good is it? `auditor.py` is the way in."""
