"""Defaults and presets, as Hydra groups."""
