"""Is a heuristic admissible and consistent, and how good is it? Start with `auditor.py`."""
