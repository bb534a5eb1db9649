"""The command line: parse, call the library, print."""

import argparse
import importlib
import os
import sys

from searchlab import __version__
from searchlab.errors import InputError, StorageError, unknown

FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130
_COMMANDS = {
    "run": "a sweep on Ray, into results/<name>; the same command again does only what is missing",
    "solve": "one search, in this process, with no files",
    "report": "tables and plots of results folders, on one page: _report/index.html",
    "audit": "is a heuristic admissible and consistent, and how good is it?",
    "list": "everything that can be named",
}
_EXAMPLES = """examples:
  searchlab run experiment=quickstart
  searchlab run problem=korf100 heuristic=manhattan,linear_conflict w=1.5,2,3 name=weights
  searchlab solve problem=romania trace=true
  searchlab solve problem=tiles problem.start="2 8 3 1 6 4 7 0 5" problem.goal="1 2 3 8 0 4 7 6 5"
  searchlab report results/weights
  searchlab audit problem=tiles problem.size=3 heuristic=manhattan,mine.py:h
  searchlab run problem=grid --cfg job      shows every key with its default"""


def main(argv: list[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    try:
        return _dispatch([word for word in argv if word not in ("-m", "--multirun")])
    except (InputError, StorageError) as error:
        from searchlab.cli.printing import complain

        complain(f"error: {error}")
        return BAD_INPUT if isinstance(error, InputError) else FAILED
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:  # as after `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return FAILED


def _dispatch(argv: list[str]) -> int:
    if not argv or argv[0].startswith("-"):
        listed = "\n".join(f"  {name:7}{summary}" for name, summary in _COMMANDS.items())
        parser = _parser("searchlab", f"The lab for state-space search.\n\ncommands:\n{listed}")
        parser.usage = "searchlab COMMAND [key=value ...]"
        parser.add_argument("--version", action="version", version=f"searchlab {__version__}")
        parser.parse_args(argv)
        parser.print_help()
        return 0
    if (command := argv[0]) not in _COMMANDS:
        raise unknown("command", command, _COMMANDS)
    parser = _parser(f"searchlab {command}", _COMMANDS[command])
    if command == "list":
        parser.add_argument("section", nargs="?", help="problems, algorithms, heuristics, …")
    elif command == "report":
        parser.add_argument("folders", nargs="+", metavar="FOLDER", help="results folders")
        parser.add_argument("--out", help="where to write; by default _report in the first folder")
    else:
        parser.add_argument("overrides", nargs="*", metavar="key=value", help="Hydra overrides")
        parser.add_argument("--cfg", choices=["job"], help="print the composed config, and stop")
    if command in ("run", "solve"):
        parser.add_argument("--dry-run", action="store_true", help="print the plan, and stop")
    if command in ("solve", "audit"):
        parser.add_argument("--json", action="store_true", help="print the result as JSON")
    arguments = parser.parse_intermixed_args(argv[1:])
    return int(importlib.import_module(f"searchlab.cli.{command}_command").main(arguments))


def _parser(name: str, description: str) -> argparse.ArgumentParser:
    formatter = argparse.RawDescriptionHelpFormatter
    return argparse.ArgumentParser(name, None, description, _EXAMPLES, formatter_class=formatter)
