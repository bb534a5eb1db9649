"""Each command explains itself, and what it says works."""

import re
import shlex

import pytest

from searchlab.cli import _command_parser, main
from searchlab.cli.help import COMMANDS
from searchlab.sweep.config import compose, keys


@pytest.mark.parametrize("command", ["", *COMMANDS])
def test_it_fits_80_columns_and_names_real_keys(command, capsys, monkeypatch, write):
    monkeypatch.setenv("COLUMNS", "200")
    with pytest.raises(SystemExit):
        main([*command.split(), "--help"])
    text = capsys.readouterr().out
    assert max(map(len, text.splitlines())) <= 80
    named = set(re.findall(r"^  ([a-z.]+)=", text, re.M)) - {"key"}
    assert named <= {*keys.DEFAULTS, *keys.GROUPS, "experiment"}
    assert bool(named) == (command in ("run", "solve", "audit"))
    write("homework/ada.py", "def h(state, goal):\n    return 0\n")
    for name, *words in map(shlex.split, examples := re.findall(r"^  searchlab (.*)", text, re.M)):
        assert command in ("", name)
        compose(getattr(_command_parser(name).parse_intermixed_args(words), "overrides", []))
    assert examples
