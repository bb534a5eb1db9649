"""The tests themselves can be shared among processes."""

import os
import subprocess
import sys

import pytest
from conftest import ROOT


@pytest.mark.slow
@pytest.mark.thorough
def test_every_process_collects_the_same_tests():
    """No test's name may depend on the clock, an address or the order of a set."""
    command = [sys.executable, "-m", "pytest", "--collect-only", "-q", "-p", "no:cacheprovider"]

    def names(seed):
        env = os.environ | {"PYTHONHASHSEED": seed}
        printed = subprocess.check_output(command, cwd=ROOT, env=env, text=True)
        return [line for line in printed.splitlines() if "::" in line]

    first = names("1")
    assert first and first == names("2")
