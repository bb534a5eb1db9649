"""Runs another program within limits on time and memory."""
