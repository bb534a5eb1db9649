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
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import pandas

from searchlab import __version__
from searchlab.engine.budget import Limits
from searchlab.engine.memory import machine_bytes
from searchlab.rows.reading import load
from searchlab.rows.store import Store
from searchlab.solving.variants import safe_memory_mb
from searchlab.sweep import cluster
from searchlab.sweep.bundle import Bundle
from searchlab.sweep.config import Config, compose
from searchlab.sweep.executor import RayExecutor, run_here
from searchlab.sweep.ledger import Ledger
from searchlab.sweep.observer import Observer
from searchlab.sweep.plan import Plan, make_plan
from searchlab.sweep.resume import resume
from searchlab.sweep.work import Work

HISTORY_LOG = "_history.jsonl"
_PACKAGES = "hydra-core llvmlite networkx numba numpy pandas pyarrow ray scipy".split()


def run(*overrides: str) -> pandas.DataFrame:
    """Run a sweep, as `searchlab run` does, and return all the rows of its folder.

    >>> rows = run("problem=korf100", "instances=1-5", "w=2,3", "name=weights")  # doctest: +SKIP
    """
    config = compose(overrides)
    plan = make_plan(config)
    plan.refuse_tracing()
    run_plan(plan, config, overrides, Observer())
    return load(plan.folder)


def preview(plan: Plan, observer: Observer) -> None:
    """Tell what `run_plan` would do, and change nothing."""
    _share_memory(plan, machine_bytes() / max(cluster.cores(), plan.workers or 0))
    resumption = resume(plan, Bundle())
    observer.planned(plan, resumption.to_do, len(resumption.stale))


def run_plan(plan: Plan, config: Config, arguments: Sequence[str], observer: Observer) -> Ledger:
    workers = cluster.cores() if plan.workers is None else plan.workers
    with ExitStack() as stack:
        stack.enter_context(_sigterm_as_interrupt())
        store = stack.enter_context(Store(plan.folder))
        if workers and (plan.address or cluster.is_running()):
            stack.enter_context(cluster.connected(plan.address, workers, plan.runtime_env))
            _share_memory(plan, _smallest_share(observer) if plan.memory_is_auto else 0)
        else:
            _share_memory(plan, machine_bytes() / max(cluster.cores(), workers))

        bundle = Bundle()
        resumption = resume(plan, bundle)
        observer.planned(plan, resumption.to_do, len(resumption.stale))
        store.note(HISTORY_LOG, _provenance(config, arguments, resumption.to_do))
        store.supersede(resumption.stale)
        ledger = Ledger(resumption, plan.reference_seconds, store, observer)
        stack.callback(ledger.fill_optima)
        if not ledger.has_work():
            return ledger

        memory_mb = plan.parts[0].entries[0].limits.memory_mb
        variants = [
            [(entry.variant, entry.limits) for entry in part.entries] for part in plan.parts
        ]
        instances = [part.instances for part in plan.parts]
        work = Work(instances, variants, Limits(plan.reference_seconds, memory_mb))
        if not workers:
            run_here(work, ledger)
            return ledger
        shared = pickle.dumps((__version__, pickle.dumps(bundle), pickle.dumps(work)))
        observer.preparing(-1, "starting Ray", None)
        stack.enter_context(cluster.connected(plan.address, workers, plan.runtime_env, len(shared)))
        RayExecutor(shared, memory_mb, ledger).run()
        return ledger


def _smallest_share(observer: Observer) -> float:
    while not (nodes := cluster.nodes()):
        observer.preparing(-1, cluster.WAITING, None)
        time.sleep(1)
    # Ray offers about 70% of a node's memory, and `safe_memory_mb` expects the whole.
    return min(memory / cores for cores, memory in nodes) / 0.7


def _share_memory(plan: Plan, bytes_a_core: float) -> None:
    for part in plan.parts if plan.memory_is_auto else ():
        for entry in part.entries:
            entry.limits = dataclasses.replace(entry.limits, memory_mb=safe_memory_mb(bytes_a_core))


def _provenance(config: Config, arguments: Sequence[str], to_do: int) -> dict[str, Any]:
    packages = {name: importlib.metadata.version(name) for name in _PACKAGES}
    return {
        "started_at": datetime.datetime.now(datetime.UTC).isoformat(),
        "command": ["searchlab", "run", *arguments],
        "working_folder": os.getcwd(),
        "runs": to_do,
        "config": config.shown(),
        "versions": {"searchlab": __version__, "python": platform.python_version(), **packages},
        "platform": f"{sys.platform} {platform.machine()}",
    }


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
