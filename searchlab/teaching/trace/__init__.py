"""Turns the events of a search into a table and a timeline. Start with `tracer.py`."""
