"""Has Fast Downward's translator turn PDDL into SAS. It is under the GPL, so it runs as a program."""

import importlib.metadata
import sys
import tempfile
from pathlib import Path

from searchlab.engine.compiling import cache_files, checksum
from searchlab.engine.runtime import preparation
from searchlab.engine.runtime.limits import Limits, Status
from searchlab.errors import InputError
from searchlab.problems import instances
from searchlab.problems.pddl.sources import Source
from searchlab.programs import process

# With a fixed seed for Python's hashes, every machine gets the same operators in the same order.
_TRANSLATOR = "env", "PYTHONHASHSEED=0", sys.executable, "-P", "-m", "fast_downward.translate"
_SHOWN = 1500  # characters of the translator's output
_failures: dict[tuple[Source, Limits], str] = {}  # so that a task's next run need not wait again


def translator_version() -> str:
    """The version of the installed translator. Raises if there is none."""
    try:
        return importlib.metadata.version("fast-downward.translate")
    except importlib.metadata.PackageNotFoundError:
        raise InputError(
            "PDDL files need Fast Downward's translator. In your copy of searchlab, run "
            "pip install '.[pddl]'. A .sas file needs no translator"
        ) from None


def sas_text(source: Source, limits: Limits) -> str:
    """A translation is kept in the cache, by the content of the two files."""
    if source.domain is None:
        return source.problem.data.decode(errors="replace")
    name = instances.digest(source, translator_version())
    file = preparation.cache_folder() / "translations" / f"{name}.sas"
    with preparation.preparing("translating PDDL"):
        found = cache_files.find(file)
        found = found or cache_files.build(file, lambda out: out.write(_translated(source, limits)))
    return found.read_bytes()[: -checksum.SIZE].decode(errors="replace")


def _translated(source: Source, limits: Limits) -> bytes:
    assert source.domain
    if (key := (source, limits)) not in _failures:
        with tempfile.TemporaryDirectory(prefix="searchlab-", dir=process.scratch) as folder:
            domain, problem, sas = (Path(folder, name) for name in ("domain", "problem", "sas"))
            domain.write_bytes(source.domain.data)
            problem.write_bytes(source.problem.data)
            command = [*_TRANSLATOR, str(domain), str(problem), "--sas-file", str(sas)]
            ended = process.run(command, problem, limits)
            if not (reason := _reason(ended, limits)):
                return sas.read_bytes()
        for path, text in ((domain, source.domain), (problem, source.problem)):
            reason = reason.replace(str(path), text.name)
        _failures[key] = f"{source.problem.name} cannot be translated: {reason}"
    raise InputError(_failures[key])


def _reason(ended: process.Ended, limits: Limits) -> str | None:
    if ended.columns.get("status") == Status.TIME_LIMIT:
        return f"the translator took over {limits.seconds:g} s. Raise loading.seconds"
    if ended.columns.get("status") == Status.MEMORY_LIMIT:
        return f"the translator needed over {limits.memory_mb:g} MB. Raise limits.memory_mb"
    said = f"{ended.stdout}\n{ended.stderr}".strip().removeprefix("Parsing...\n")
    return ended.failure and f"the translator {ended.failure}:\n{said[-_SHOWN:]}"
