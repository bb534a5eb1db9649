"""Draws a traced search. `drawing.py` is the way in."""
