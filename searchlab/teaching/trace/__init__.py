"""Watches a search step by step. `tracer.py` is the way in."""
