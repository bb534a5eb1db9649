"""The runner: its rate beside bare Ray's, its driver's, a million runs, two workers against one, and kills.

python benchmarks/sweeps.py [rate] [driver] [million] [scaling] [kills]
"""

import contextlib
import random
import signal
import subprocess
import sys
import time
from collections import Counter
from unittest import mock

import psutil
from timing import HERE, command, main, new_folder, show, sized

import searchlab
from searchlab.engine.runtime.machine import cores
from searchlab.sweep import cluster
from searchlab.sweep.execution import executor

sys.path.insert(0, str(HERE.parent / "tests"))
from processes import Family, row_count, stable, until  # noqa: E402

SMALL = "problem=tiles", "problem.depth=10", "w=1,1.5,2,3"  # four runs an instance
VICTIMS = "searchlab run", "ray::run_batch", "execution.searcher"


def whole_command(*overrides):
    folder, began = new_folder(), time.perf_counter()
    subprocess.run(command("run", *overrides, f"out={folder}"), check=True, capture_output=True)
    return time.perf_counter() - began, row_count(folder)


def warm_up(*overrides):
    whole_command(*overrides, "workers=0")


def rate():
    warm_up(*SMALL)
    tasks = sized(20_000, 10)
    with cluster.connected(None, cores(), None):
        import ray

        nothing = ray.remote(lambda: None)
        ray.get([nothing.remote() for _ in range(1000)])
        began = time.perf_counter()
        ray.get([nothing.remote() for _ in range(tasks)])
        bare = tasks / (time.perf_counter() - began)
    seconds, runs = whole_command(*SMALL, f"problem.count={sized(50_000, 5)}")
    row = {"runs": runs, "seconds": seconds, "runs/s": runs / seconds, "Ray tasks/s": bare}
    show(
        "Small searches, start-up included, beside empty tasks on a warm Ray",
        [row | {"ratio": runs / seconds / bare}],
    )


def driver():
    """A run of a second is a batch by itself, and on a large cluster many batches are under way."""
    warm_up(*SMALL)
    rows = []
    with cluster.connected(None, cores(), None):
        for batch, under_way, count in sized([(5000, 1, 10_000), (1, 256, 1500)], [(1, 2, 2)]):
            waiting = mock.Mock(return_value=under_way)
            with mock.patch.multiple(executor, MAX_BATCH=batch, waiting_batches=waiting):
                began = time.process_time()
                runs = searchlab.run(*SMALL, f"problem.count={count}", f"out={new_folder()}")
                rate = len(runs) / (time.process_time() - began)
            rows.append({"largest batch": batch, "waiting": under_way, "rows/s": rate})
    show("Rows for each second of the driver's processor time", rows)


def million():
    warm_up(*SMALL)
    folder, began, peak = new_folder(), time.perf_counter(), 0
    with Family(
        command("run", *SMALL, f"problem.count={sized(250_000, 5)}", f"out={folder}")
    ) as run:
        until(lambda: row_count(folder))
        first, driver = time.perf_counter() - began, psutil.Process(run.process.pid)
        while run.process.poll() is None:
            peak = max(peak, driver.memory_info().rss)
            time.sleep(0.05)
    row = {
        "runs": row_count(folder),
        "seconds": time.perf_counter() - began,
        "first row (s)": first,
    }
    show("A million runs", [row | {"driver's peak (MB)": peak / 1e6}])


def scaling():
    """The node limit keeps any one run from holding up the end."""
    work = "problem=tiles problem.size=4 algorithm=idastar limits.expanded=1e8 reference.seconds=0"
    warm_up(*work.split(), "problem.count=1")
    one, two = (
        whole_command(*work.split(), f"problem.count={sized(400, 1)}", f"workers={n}")[0]
        for n in (1, 2)
    )
    show("IDA* on 400 15-puzzles", [{"one worker (s)": one, "two (s)": two, "ratio": one / two}])


def kills():
    """Kill the driver, a Ray worker or a searching process at random moments, and resume."""
    work = "problem=tiles", f"problem.count={sized(3000, 3)}", "algorithm=bfs,astar,idastar"
    undisturbed, rng, killed, outcomes = new_folder(), random.Random(0), Counter(), Counter()
    warm_up(*work, "instances=1")
    subprocess.run(command("run", *work, f"out={undisturbed}"), check=True, capture_output=True)
    while killed.total() < sized(200, 1):
        folder, status = new_folder(), None
        while status != 0:
            with Family(command("run", *work, f"out={folder}")) as run:
                while run.process.poll() is None and killed.total() < sized(200, 1):
                    if rng.random() < sized(0.9, 0):  # else it may well be starting up
                        until(lambda run=run: run.members(VICTIMS[2]) or not run.members())
                    time.sleep(rng.uniform(0, 1.5))
                    if members := run.members(victim := rng.choice(VICTIMS)):
                        with contextlib.suppress(psutil.NoSuchProcess):
                            rng.choice(members).kill()
                            killed[victim] += 1
                status, printed = run.wait()
                assert status in (0, -signal.SIGKILL), printed
                until(lambda run=run: not run.members(), 30)
        outcomes["sweeps"] += 1
        outcomes["with the undisturbed rows"] += stable(folder).equals(stable(undisturbed))
    show("Kills that left no process behind", [{**killed, **outcomes}])


if __name__ == "__main__":
    main([rate, driver, million, scaling, kills])
