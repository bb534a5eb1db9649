"""Runs a sweep from start to finish."""

import dataclasses
import datetime
import importlib.metadata
import os
import pickle
import platform
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from typing import Any

import pandas

from searchlab import __version__
from searchlab.engine.compiling import cache_files
from searchlab.engine.runtime.machine import cores, share_bytes
from searchlab.errors import InputError
from searchlab.rows.folder import HISTORY_LOG
from searchlab.rows.reading import load
from searchlab.rows.store import Store
from searchlab.solving.limits import safe_memory_mb
from searchlab.sweep import cluster, grades
from searchlab.sweep.config import Config, compose
from searchlab.sweep.execution.executor import RayExecutor, run_here
from searchlab.sweep.execution.tracker import Tracker
from searchlab.sweep.observer import Observer
from searchlab.sweep.planning import proofs
from searchlab.sweep.planning.bundle import Bundle
from searchlab.sweep.planning.plan import Plan
from searchlab.sweep.planning.planner import make_plan
from searchlab.sweep.planning.resume import resume

_PACKAGES = "hydra-core llvmlite networkx numba numpy pandas pyarrow ray scipy".split()


def run(*overrides: str, csv: str | os.PathLike[str] | None = None) -> pandas.DataFrame:
    """Run a sweep, as `searchlab run` does, and return all the rows of its folder.

    `csv` is a file for the grades: a line for each file that a pattern such as `homework/*.py:h` matches.

    >>> rows = run("problem=korf100", "instances=1-5", "w=2,3", "name=weights")  # doctest: +SKIP
    """
    config = compose(overrides)
    plan = make_plan(config)
    plan.refuse_tracing()
    file = grades.destination(csv, plan.folder)
    run_plan(plan, config, overrides, Observer())
    if file:
        grades.save(grades.grades(plan), file)
    return load(plan.folder)


def preview(plan: Plan, observer: Observer) -> None:
    """Tell what `run_plan` would do, and change nothing."""
    _share_memory(plan, share_bytes(plan.workers or 0))
    _settle_instances(plan)
    with plan.snapshot or nullcontext():
        resumption = resume(plan, Bundle(), observer)
    observer.planned(plan, resumption.to_do, len(resumption.stale))


def run_plan(plan: Plan, config: Config, arguments: Sequence[str], observer: Observer) -> Tracker:
    """Do the runs that the plan's folder lacks, and store their rows."""
    workers = cores() if plan.workers is None else plan.workers
    _settle_instances(plan)
    with ExitStack() as stack:
        stack.enter_context(plan.snapshot or nullcontext())
        stack.enter_context(_sigterm_as_interrupt())
        store = stack.enter_context(Store(plan.folder))
        on_cluster = bool(workers and (plan.address or cluster.is_running()))
        if on_cluster:
            stack.enter_context(cluster.connected(plan.address, workers, plan.runtime_env))
            _share_memory(plan, _smallest_share(observer) if plan.memory_is_auto else 0)
        else:
            _share_memory(plan, share_bytes(workers))
            cache_files.warn_if_unwritable()

        bundle = Bundle()
        resumption = resume(plan, bundle, observer)
        observer.planned(plan, resumption.to_do, len(resumption.stale))
        store.note(HISTORY_LOG, _provenance(config, arguments, resumption.to_do))
        store.supersede(resumption.stale)
        proofs.withdraw(store, resumption.withdrawn)
        resumption.data_files.forget_changed(store)
        tracker = Tracker(resumption, plan.reference_seconds, store, observer)
        stack.callback(tracker.fill_optima)
        if not tracker.has_work():
            return tracker

        work = plan.work(bundle)
        if not workers:
            work.is_loaded = True
            stack.callback(work.close)
            run_here(work, tracker)
            return tracker
        shared = pickle.dumps((__version__, pickle.dumps(bundle.shipment), pickle.dumps(work)))
        observer.preparing(-1, "starting Ray", None)
        stack.enter_context(cluster.connected(plan.address, workers, plan.runtime_env, len(shared)))
        RayExecutor(shared, work.proof_limits.memory_mb, tracker, on_cluster).run()
        return tracker


def _settle_instances(plan: Plan) -> None:
    """An id must mean one instance in every process that takes part, and in the next command."""
    for target in plan.unrepeatable:
        raise InputError(
            f"{target} makes different instances each time, so their rows could not be compared. "
            "Give its random generator a seed, as in numpy.random.default_rng(0), and keep "
            "values such as the time out of a problem's attributes"
        )
    for part in plan.parts:
        if digests := plan.workers_digests.get(part.instances.label):
            if plan.workers == 0:
                plan.notes.append(
                    f"The instances of {part.instances.label} depend on the order of a set, so with "
                    "workers=0 a later command may not recognise them. sorted() gives one order."
                )
            else:
                part.instances = dataclasses.replace(part.instances, digests=digests)


def _smallest_share(observer: Observer) -> float:
    nodes = cluster.wait_for_nodes(lambda: observer.preparing(-1, cluster.WAITING, None))
    observer.preparing(-1, None, None)
    # Ray offers about 70% of a node's memory, and `safe_memory_mb` expects the whole.
    return min(memory / cores for cores, memory in nodes) / 0.7


def _share_memory(plan: Plan, bytes_a_core: float) -> None:
    """With `limits.memory_mb=auto`, give each run a limit that fits one core's share."""
    for part in plan.parts if plan.memory_is_auto else ():
        for entry in part.entries:
            entry.limits = dataclasses.replace(entry.limits, memory_mb=safe_memory_mb(bytes_a_core))
        part.instances.limit_making(plan.loading_seconds, safe_memory_mb(bytes_a_core))


def _provenance(config: Config, arguments: Sequence[str], to_do: int) -> dict[str, Any]:
    packages = {name: importlib.metadata.version(name) for name in _PACKAGES}
    return {
        "started_at": datetime.datetime.now(datetime.UTC).isoformat(),
        "command": ["searchlab", "run", *map(_without_variables, arguments)],
        "working_folder": os.getcwd(),
        "runs": to_do,
        "config": _without_variables(config.shown()),
        "versions": {"searchlab": __version__, "python": platform.python_version(), **packages},
        "platform": f"{sys.platform} {platform.machine()}",
    }


def _without_variables(value: Any) -> Any:
    """An override or a config without the values in `ray.runtime_env.env_vars`, which may be secret."""
    if isinstance(value, dict):
        return {k: "…" if k == "env_vars" else _without_variables(v) for k, v in value.items()}
    if isinstance(value, str) and "env_vars" in value:
        return f"{value.partition('=')[0]}=…"
    return value


@contextmanager
def _sigterm_as_interrupt() -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before or signal.SIG_DFL)
