"""`searchlab list`"""

from argparse import Namespace
from pathlib import Path

from searchlab import presets
from searchlab.algorithms import ALGORITHMS
from searchlab.algorithms.weightings import WEIGHTINGS
from searchlab.cli.printing import say
from searchlab.engine.evaluation import TIES
from searchlab.engine.nodes.graph import REOPEN
from searchlab.errors import one_of
from searchlab.problems import DOMAINS
from searchlab.sweep.config.folders import Folders


def main(arguments: Namespace) -> int:
    """Print the names that the keys can take, each with its summary."""
    folders = Folders(arguments.config_dir)
    sections = {
        "problems": _described(folders.preset_files("problem")),
        "algorithms": {name: algorithm.summary for name, algorithm in ALGORITHMS.items()},
        "heuristics": _heuristics(),
        "weightings": WEIGHTINGS,
        "ties": {name: rule.summary for name, rule in TIES.items()},
        "reopen": REOPEN,
        "experiments": _described(folders.experiment_files()),
    }
    titles = [one_of("section", arguments.section, sections)] if arguments.section else sections
    for title in titles:
        say(title, "bold")
        width = max(map(len, sections[title]))
        for name, summary in sections[title].items():
            say(f"  {name:{width}}  {summary}")
        say()
    return 0


def _described(files: dict[str, Path]) -> dict[str, str]:
    return {name: presets.description(path) for name, path in files.items()}


def _heuristics() -> dict[str, str]:
    kinds: dict[tuple[str, str], list[str]] = {}
    for kind, domain in DOMAINS.items():
        for name, heuristic in domain.problem.heuristics.items():
            kinds.setdefault((name, heuristic.summary), []).append(kind)
    return {
        f"{name} ({'any problem' if len(some) == len(DOMAINS) else ', '.join(some)})": summary
        for (name, summary), some in sorted(kinds.items(), key=lambda item: len(item[1]))
    }
