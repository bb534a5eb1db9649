"""Sweeps: the plan, the workers and the run. Only this package knows Hydra or Ray."""
