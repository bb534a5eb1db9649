"""Starts a private Ray that listens on loopback and contacts nothing, or joins a cluster."""

import logging
import os
import pkgutil
import secrets
import signal
import socket
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any
from unittest import mock

from searchlab.engine.runtime.machine import machine_bytes
from searchlab.errors import InputError
from searchlab.sweep import cleanup

WAITING = "waiting for the cluster to add a node with a core"
_QUIET = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0"}
# Without this, Ray on Linux swaps 127.0.0.1 for the machine's address on its network.
_LOOPBACK = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
# Before 2.61, Ray would try a wrong token 20 times, for many seconds each.
_FEW_TRIES = {"RAY_NUM_REDIS_GET_RETRIES": "2"}
# Ray would give its workers a low priority, so any other busy program would multiply their times.
_USUAL_PRIORITY = {"RAY_worker_niceness": "0"}
# Ray's private names, which any release may change.
_DASHBOARD = "ray._private.node.Node.start_api_server"
_USES_NETWORK = "ray._private.ray_constants.ENABLE_RAY_CLUSTER"
_TOKENS = "ray._raylet.AuthenticationTokenLoader"
_READ_CONFIG = "ray._raylet.Config.initialize"
_PRIVATE_NAMES = (
    _DASHBOARD,
    _USES_NETWORK,
    _READ_CONFIG,
    f"{_TOKENS}.instance",
    f"{_TOKENS}.reset_cache",
)


def is_running() -> bool:
    """Whether the caller has a Ray of its own, which a sweep then uses."""
    return "ray" in sys.modules and bool(sys.modules["ray"].is_initialized())


@contextmanager
def connected(
    address: str | None, workers: int, runtime_env: Any, work_bytes: int = 0
) -> Iterator[None]:
    """Use the caller's Ray, or else the cluster at `address`, or else a private Ray."""
    if is_running():
        yield
        return
    with ExitStack() as stack:
        stack.enter_context(mock.patch.dict(os.environ, _QUIET | (_FEW_TRIES if address else {})))
        if not address:
            stack.enter_context(_private_settings())
        import ray

        common = {
            "runtime_env": runtime_env,
            "logging_level": logging.ERROR,
            "log_to_driver": False,
        }
        scratch = "" if address else stack.enter_context(cleanup.scratch_folder())
        stack.callback(ray.shutdown)
        with _keeping_sigterm(), warnings.catch_warnings(action="ignore"):
            if address:
                _join(address, common)
            else:
                _start(workers, scratch, work_bytes, common)
        yield


@contextmanager
def _private_settings() -> Iterator[None]:
    """Given no token, Ray would write one into the home folder, and print a line about it."""
    token = {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": secrets.token_hex(32)}
    with (
        ExitStack() as afterwards,
        mock.patch.dict(os.environ, token | _USUAL_PRIORITY | dict(os.environ) | _LOOPBACK),
    ):
        _check_private_names()
        _reread_authentication()
        afterwards.callback(_reread_authentication)
        yield


def _reread_authentication() -> None:
    """Ray reads the mode when it is imported, and remembers the first token that it used."""
    pkgutil.resolve_name(_READ_CONFIG)("")
    pkgutil.resolve_name(_TOKENS).instance().reset_cache()


def _check_private_names() -> None:
    import ray

    for name in _PRIVATE_NAMES:
        try:
            pkgutil.resolve_name(name)
        except ImportError, AttributeError:
            raise InputError(
                f"Ray {ray.__version__} has no {name}, which searchlab needs to keep a local Ray "
                "private. Install a version of Ray that searchlab supports (pip check names them), "
                "or use workers=0 or ray.address"
            ) from None


def _start(workers: int, scratch: str, work_bytes: int, common: dict[str, Any]) -> None:
    import ray

    with (
        # SPT_NOENV keeps Ray from writing its process titles over the environment.
        mock.patch.dict(os.environ, {cleanup.SCRATCH: scratch, "SPT_NOENV": "1"}),
        # The dashboard's process asks cloud metadata addresses where it is, even when turned off.
        mock.patch(_DASHBOARD, lambda *args, **keys: None),
        # The caller may have imported Ray before the environment was set.
        mock.patch(_USES_NETWORK, False),
    ):
        ray.init(
            address="local",
            _node_ip_address="127.0.0.1",
            include_dashboard=False,
            num_cpus=workers,
            num_gpus=0,
            resources={"TPU": 0},
            _memory=int(0.8 * machine_bytes()),
            object_store_memory=(200 << 20) + 2 * work_bytes,
            _temp_dir=scratch,
            **common,
        )


def _join(address: str, common: dict[str, Any]) -> None:
    import ray

    try:
        if address != "auto":  # Ray itself would try for minutes
            host, _, port = address.rpartition(":")
            if not host or "://" in host or not port.isdecimal():
                raise InputError(f"ray.address must be auto or host:port, not {address!r}")
            socket.create_connection((host.strip("[]"), int(port)), timeout=10).close()
        ray.init(address=address, **common)
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"ray.address: cannot join the cluster at {address}: {error}") from None


@contextmanager
def _keeping_sigterm() -> Iterator[None]:
    """Ray takes the signal for itself, and would exit with rows unwritten."""
    handler = signal.getsignal(signal.SIGTERM)
    try:
        yield
    finally:
        if handler is not None and threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, handler)


def wait_for_nodes(on_waiting: Callable[[], object]) -> list[tuple[float, float]]:
    """`nodes()`, once there is one. Meanwhile an empty task waits, so that an autoscaler adds it."""
    import ray

    if found := nodes():
        return found
    request = ray.remote(num_cpus=1)(lambda: None).remote()
    try:
        while not (found := nodes()):
            on_waiting()
            time.sleep(0.5)
        return found
    finally:
        ray.cancel(request)


def nodes() -> list[tuple[float, float]]:
    """The cores and the bytes of memory of each live node that can run searches."""
    import ray

    offers = [node["Resources"] for node in ray.nodes() if node["Alive"]]
    return [(offer["CPU"], offer.get("memory", 0)) for offer in offers if offer.get("CPU", 0) >= 1]
