"""Another program as an algorithm. It uses no toolkit: `solving/command.py` checks and runs it."""

from searchlab.engine import Algorithm


class _Command(Algorithm):
    @property
    def settings(self) -> frozenset[str]:
        """None in general: a command uses the settings that its text names."""
        return frozenset()


COMMAND = _Command(
    "command",
    'another program: "algorithm.command=./solver {instance}"',
    lambda search: None,
    options=dict.fromkeys(("command", "patterns"), lambda key, value: value),
    counters="",
    complete=False,
)
