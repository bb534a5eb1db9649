"""Sweeps worth rerunning, one question each."""
