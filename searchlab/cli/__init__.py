"""The command line: parse, call the library, print."""

import argparse
import functools
import importlib
import io
import os
import re
import sys

from searchlab import __version__
from searchlab.cli.help import COMMANDS, FIRST_STEPS, OVERVIEW
from searchlab.errors import InputError, StorageError, unknown
from searchlab.rows.folder import refuse_credentials

FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130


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
    parser = _parser("searchlab", OVERVIEW, FIRST_STEPS)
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

        completion.main(request, {name: _options(name) for name in COMMANDS})
    else:
        parser.print_help()
    return 0


def _run(command: str, words: list[str]) -> int:
    if command not in COMMANDS:
        raise unknown("command", command, COMMANDS)
    arguments = _command_parser(command).parse_intermixed_args(words)
    if "overrides" in arguments:
        if arguments.resolve and not arguments.cfg:
            raise InputError("--resolve is for printing the config; add --cfg job")
        # Among the overrides, they are also in the history and in the command that resumes.
        arguments.overrides += [f"--config-dir={folder}" for folder in arguments.config_dir]
    return int(importlib.import_module(f"searchlab.cli.{command}_command").main(arguments))


def _command_parser(command: str) -> argparse.ArgumentParser:
    parser = _parser(
        f"searchlab {command}", COMMANDS[command].description, COMMANDS[command].details
    )
    if command == "list":
        parser.add_argument("section", nargs="?", help="only this part, such as heuristics")
    elif command == "status":
        parser.add_argument("folder", metavar="FOLDER", help="a path, or s3://bucket/folder")
    elif command == "report":
        parser.add_argument("folders", nargs="+", metavar="FOLDER", help="paths or s3:// URLs")
        parser.add_argument(
            "--out",
            help="where to write; by default _report in the first folder, or ./NAME-report for S3",
        )
        parser.add_argument("--title", help="of the page; by default the folders' names")
        parser.add_argument(
            "--measure", default="generated", help="a numeric column or metric; lower is better"
        )
        parser.add_argument(
            "--average",
            default="geometric",
            metavar="KIND",
            help="geometric (the default), arithmetic or median",
        )
        parser.add_argument(
            "--label",
            nargs=2,
            action="append",
            default=[],
            metavar=("VARIANT", "NAME"),
            help="your own name for a variant; give it once for each",
        )
    else:
        parser.add_argument("overrides", nargs="*", metavar="key=value", help="settings, as below")
        parser.add_argument("-c", "--cfg", choices=["job"], help="print the config, and stop")
        parser.add_argument(
            "--resolve", action="store_true", help="with --cfg, fill in each ${key}"
        )
    if command not in ("report", "status"):
        parser.add_argument(
            "-cd",
            "--config-dir",
            action="append",
            default=[],
            metavar="FOLDER",
            help="another folder like ./conf; its files take priority",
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


def _parser(name: str, description: str, details: str) -> argparse.ArgumentParser:
    formatter = functools.partial(argparse.RawDescriptionHelpFormatter, width=80)
    return argparse.ArgumentParser(name, None, description, details, formatter_class=formatter)
