"""The memory and the cores that this process may use.

Slurm and containers limit them through cgroups, of version 1 or 2. The limits of a cgroup hold for
all that are nested in it.
"""

import contextlib
import functools
import os
from collections.abc import Iterator
from pathlib import Path

import psutil

_PROCESS = Path("/proc/self")


@functools.cache
def machine_bytes() -> int:
    """This machine's memory, or its job's or container's."""
    texts = _settings("memory", "memory.max") + _settings("memory", "memory.limit_in_bytes")
    return min([psutil.virtual_memory().total, *(int(text) for text in texts if text.isdigit())])


def cores() -> int:
    """How many searches can run at once."""
    return min(os.process_cpu_count() or 1, _job_cores())


def share_bytes(workers: int) -> float:
    """The memory that goes with one core, or with one of `workers` if they are more.

    Cores that `taskset` withholds keep their share, since other programs may be running on them.
    """
    has_own_memory = machine_bytes() < psutil.virtual_memory().total
    return machine_bytes() / max(workers, _job_cores() if has_own_memory else os.cpu_count() or 1)


def _job_cores() -> int:
    sets = _settings("cpuset", "cpuset.cpus.effective") + _settings("cpuset", "cpuset.cpus")
    counts = [os.cpu_count() or 1, *map(_count_cores, sets)]
    quotas = [text.split() for text in _settings("cpu", "cpu.max")]
    old = _settings("cpu", "cpu.cfs_quota_us"), _settings("cpu", "cpu.cfs_period_us")
    for quota, period in (*quotas, *zip(*old, strict=False)):
        if quota.isdigit():  # rounded down, as a search that is throttled is timed wrongly
            counts.append(int(quota) // int(period))
    if (allotted := os.environ.get("SLURM_CPUS_ON_NODE", "")).isdecimal():
        counts.append(int(allotted))  # not every Slurm keeps a job to its cores with a cgroup
    return max(1, min(counts))


def _count_cores(listed: str) -> int:
    """The number of cores in a list such as 0-3,8."""
    spans = [span.split("-") for span in listed.split(",")]
    return sum(int(span[-1]) - int(span[0]) + 1 for span in spans)


def _settings(controller: str, name: str) -> list[str]:
    """The text of the file `name` in each cgroup that holds this process."""
    return [text for folder in _cgroups(controller) if (text := _read(folder / name))]


def _cgroups(controller: str) -> Iterator[Path]:
    groups = [line.split(":", 2) for line in _read(_PROCESS / "cgroup").splitlines()]
    own = {name: Path(path) for _, names, path in groups for name in names.split(",")}
    for line in _read(_PROCESS / "mountinfo").splitlines():
        _, _, _, root, mount, *_, kind, _, options = line.split(" ")
        if kind == "cgroup2" or (kind == "cgroup" and controller in options.split(",")):
            yield Path(mount)
            group = own.get("" if kind == "cgroup2" else controller, Path("/"))
            if group.is_relative_to(root):  # a container mounts only its own part of the tree
                steps = group.relative_to(root).parts
                yield from (Path(mount, *steps[: depth + 1]) for depth in range(len(steps)))


def _read(file: Path) -> str:
    with contextlib.suppress(OSError):
        return file.read_text(errors="surrogateescape").strip()
    return ""
