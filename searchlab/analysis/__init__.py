"""Tables from result rows. It reads rows, and never searches."""

from searchlab.analysis.tables import published_disagreements, summary

__all__ = ["published_disagreements", "summary"]
