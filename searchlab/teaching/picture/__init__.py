"""Draws a traced search. Start with `drawing.py`."""
