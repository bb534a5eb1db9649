"""The command line: parse, call the library, print."""

import argparse
import importlib
import io
import os
import re
import sys

from searchlab import __version__
from searchlab.errors import InputError, StorageError, unknown
from searchlab.rows.folder import refuse_credentials

FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130
_COMMANDS = {
    "run": "a sweep on Ray, into results/<name>; the same command again does only what is missing",
    "solve": "one search, in this process, with no files",
    "status": "what is done, failed and left in a results folder, and whether its driver is alive",
    "report": "tables and plots of results folders, on one page: _report/index.html",
    "audit": "is a heuristic admissible and consistent, and how good is it?",
    "list": "everything that can be named",
}
_EXAMPLES = """examples:
  searchlab run experiment=quickstart
  searchlab run problem=korf100 heuristic=manhattan,linear_conflict w=1.5,2,3 name=weights
  searchlab solve problem=romania trace=true
  searchlab solve problem=tiles problem.start="2 8 3 1 6 4 7 0 5" problem.goal="1 2 3 8 0 4 7 6 5"
  searchlab status results/weights
  searchlab report results/weights
  searchlab audit problem=tiles problem.size=3 heuristic=manhattan,mine.py:h
  searchlab run problem=grid --cfg job      shows every key with its default"""


def main(argv: list[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    if isinstance(sys.stdout, io.TextIOWrapper):  # a terminal may lack the letters of a name
        sys.stdout.reconfigure(errors="backslashreplace")
    # Arrow's own allocator keeps what is freed, which is hundreds of MB after a long sweep.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    try:
        refuse_credentials(" ".join(argv))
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
    if argv and not argv[0].startswith("-"):
        return _run(argv[0], argv[1:])
    listed = "\n".join(f"  {name:7}{summary}" for name, summary in _COMMANDS.items())
    parser = _parser("searchlab", f"The lab for state-space search.\n\ncommands:\n{listed}")
    parser.usage = "searchlab COMMAND [key=value ...]"
    parser.add_argument("--version", action="version", version=f"searchlab {__version__}")
    parser.add_argument(
        "-sc",
        "--shell-completion",
        metavar="install=SHELL",
        help='Tab completion for bash, zsh or fish: eval "$(searchlab -sc install=bash)"',
    )
    if request := parser.parse_args(argv).shell_completion:
        from searchlab.cli import completion

        completion.main(request, {name: _options(name) for name in _COMMANDS})
    else:
        parser.print_help()
    return 0


def _run(command: str, words: list[str]) -> int:
    if command not in _COMMANDS:
        raise unknown("command", command, _COMMANDS)
    arguments = _command_parser(command).parse_intermixed_args(words)
    if "overrides" in arguments:
        if arguments.resolve and not arguments.cfg:
            raise InputError("--resolve is for printing the config; add --cfg job")
        # Among the overrides, they are also in the history and in the command that resumes.
        arguments.overrides += [f"--config-dir={folder}" for folder in arguments.config_dir]
    return int(importlib.import_module(f"searchlab.cli.{command}_command").main(arguments))


def _command_parser(command: str) -> argparse.ArgumentParser:
    parser = _parser(f"searchlab {command}", _COMMANDS[command])
    if command == "list":
        parser.add_argument("section", nargs="?", help="problems, algorithms, heuristics, …")
    elif command == "status":
        parser.add_argument("folder", metavar="FOLDER", help="a path, or s3://bucket/folder")
    elif command == "report":
        parser.add_argument("folders", nargs="+", metavar="FOLDER", help="paths or s3:// URLs")
        parser.add_argument(
            "--out",
            help="where to write; by default _report in the first folder, or ./NAME-report for S3",
        )
    else:
        parser.add_argument("overrides", nargs="*", metavar="key=value", help="Hydra overrides")
        parser.add_argument("-c", "--cfg", choices=["job"], help="print the config, and stop")
        parser.add_argument("--resolve", action="store_true", help="with --cfg, fill in ${…}")
    if command not in ("report", "status"):
        parser.add_argument(
            "-cd",
            "--config-dir",
            action="append",
            default=[],
            metavar="FOLDER",
            help="a folder like ./conf, whose files win over those",
        )
    if command in ("run", "solve"):
        parser.add_argument("--dry-run", action="store_true", help="print the plan, and stop")
    if command in ("run", "audit"):
        parser.add_argument("--csv", metavar="FILE", help="save the grades, a line for each file")
    if command == "solve":
        parser.add_argument("--plan", metavar="FILE", help="save a planning task's solution")
    if command in ("solve", "audit"):
        parser.add_argument("--json", action="store_true", help="print the result as JSON")
    return parser


def _options(command: str) -> list[str]:
    return re.findall(r"^  (?:-.*?)?(--[\w-]+)", _command_parser(command).format_help(), re.M)


def _parser(name: str, description: str) -> argparse.ArgumentParser:
    formatter = argparse.RawDescriptionHelpFormatter
    return argparse.ArgumentParser(name, None, description, _EXAMPLES, formatter_class=formatter)
