"""Tells the user of the keys on the command line that a command has no use for."""

from collections.abc import Collection

from searchlab.cli.printing import complain
from searchlab.sweep.config import Config, keys

FOR_SWEEPS = ("name", "out", "workers", "ray", "repeats")


def note_unused(command: str, config: Config, unused: Collection[str]) -> None:
    """Name each unused key. It is no error, so that the words of a `run` also work with `solve`."""
    for key in config.overridden:
        is_here_anyway = key == "workers" and config.blocks[0][key] == [0]
        if keys.head(key) in unused and not is_here_anyway:
            complain(f"{command} does not use {key}")
