"""What the benchmarks share: the C baseline, sweeps as users run them, and a table."""

import functools
import io
import os
import platform
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numba
import pandas

from searchlab import solve

HERE = Path(__file__).parent
DATA = Path(os.environ.get("SEARCHLAB_TEST_DATA", "data"))  # its movingai/ holds maps and scenarios
QUICK = "--quick" in sys.argv  # small inputs, which show only that a benchmark runs
KORF = pandas.read_csv(
    HERE.parent / "searchlab/problems/tiles/korf100.csv", comment="#", dtype={"id": str}
)
_scratch = tempfile.TemporaryDirectory(prefix="benchmark-")
SCRATCH = Path(_scratch.name)


def sized(full, quick):
    return quick if QUICK else full


@functools.cache
def _baseline_program():
    program = SCRATCH / "baseline"
    subprocess.run(
        ["cc", "-O3", "-march=native", "-o", program, HERE / "baseline.c", "-lm"], check=True
    )
    return program


def baseline(*words, boards=()):
    """What `baseline.c` prints, a row an instance."""
    command = [_baseline_program(), *words]
    printed = subprocess.check_output(command, input="\n".join(boards), text=True)
    names = ["cost", "expanded", "generated", "seconds"]
    return pandas.read_csv(io.StringIO(printed), sep=" ", names=names)


def timed(function, *args, **keys):
    """What it returns, and the seconds that it took."""
    began = time.perf_counter()
    return function(*args, **keys), time.perf_counter() - began


def quickest(*args, **keys):
    """The quickest of three calls of `solve`. The first also compiles."""
    keys |= sized({}, {"limits": {"expanded": 1000}})
    runs = [solve(*args, reference_seconds=0, **keys) for _ in range(3)]
    return min(runs, key=lambda run: run.seconds)


def pace(run):
    """Nanoseconds an expansion."""
    return 1e9 * run.seconds / run.expanded


def new_folder():
    return Path(tempfile.mkdtemp(dir=SCRATCH))


def command(*words):
    return [sys.executable, "-m", "searchlab", *map(str, words)]


def sweep(*overrides, limits=("limits.seconds=null", "limits.memory_mb=null")):
    """The rows of `searchlab run` with one worker, which has the machine to itself as C does."""
    folder = new_folder()
    usual = f"workers={sized(1, 0)} reference.seconds=0 {' '.join(limits)}"
    done = subprocess.run(
        command("run", *usual.split(), *overrides, f"out={folder}"), capture_output=True, text=True
    )
    assert done.returncode < 2, done.stderr
    return pandas.read_parquet(folder)


def show(title, rows):
    print(f"\n{title}")
    table = pandas.DataFrame(rows)
    print(
        table.to_string(index=False, float_format=lambda x: f"{x:,.{0 if x >= 100 else 2}f}"),
        flush=True,
    )


def main(parts):
    """Run the parts that the command line names; all of them if it names none."""
    by_name = {part.__name__: part for part in parts}
    named = [word for word in sys.argv[1:] if word != "--quick"]
    if unknown := set(named) - set(by_name):
        sys.exit(f"no part is called {unknown.pop()}; choose from {', '.join(by_name)}")
    cpu = numba.config.CPU_NAME or numba.core.codegen.ll.get_host_cpu_name()
    print(
        f"{cpu}, {os.cpu_count()} cores, Python {platform.python_version()}, Numba {numba.__version__}"
    )
    for name in named or by_name:
        by_name[name]()
