"""What `--help` says of each command, within 80 columns."""

from typing import NamedTuple


class Help(NamedTuple):
    summary: str  # for the list of commands
    description: str
    details: str


_WHAT_TO_SEARCH = """\
  problem=NAME       tiles (the default), grid, graph, pddl, romania, ...,
                     or a class of yours, as in mine.py:Jugs
  problem.KEY=VALUE  one of that problem's keys, such as size, file or count
  heuristic=NAME     by default the problem's usual one; or mine.py:h"""
_HOW_TO_SEARCH = """\
  algorithm=NAME     astar (the default), idastar, bfs, ..., or mine.py:search
  w=2                the weight in f = g + w*h; 1 by default
  limits.seconds=60  the time for each search; 300 by default. There are also
                     limits.memory_mb and limits.expanded"""
_MORE = "`searchlab list` shows the names, and `--cfg job` shows every key."

COMMANDS = {
    "run": Help(
        "run a sweep, and store a row of results for each search",
        "Run every combination of the settings on every instance, and store the results.\n"
        "If you give the same command again, it does only the runs that are missing.",
        f"""main keys (commas make a sweep, as in w=1,2,3):
{_WHAT_TO_SEARCH}
{_HOW_TO_SEARCH}
  instances=1-20,79  which instances; all by default
  repeats=3          do each run three times, for more reliable timing
  experiment=NAME    take the settings from experiments/NAME.yaml
  name=NAME          store the rows in results/NAME; or use out=FOLDER
  workers=N          one for each core by default; 0 runs in this process

{_MORE}

examples:
  searchlab run experiment=quickstart
  searchlab run problem=korf100 instances=1-10 w=2,3,5 name=weights
  searchlab run problem=tiles 'heuristic=homework/*.py:h' --csv grades.csv""",
    ),
    "solve": Help(
        "do one search, and show its solution or its steps",
        "Do one search, and print its solution and its counts. No results are stored.",
        f"""main keys:
{_WHAT_TO_SEARCH}
{_HOW_TO_SEARCH}
  instances=ID       which instance, if the problem has several
  trace=true         print each step, with OPEN and CLOSED; trace=N prints N
  picture=FILE       draw the search: .html to step through, or .png or .svg

{_MORE}

examples:
  searchlab solve problem=romania trace=true
  searchlab solve problem=tiles problem.start=125/340/678 picture=search.html""",
    ),
    "status": Help(
        "show how far a sweep has come",
        "Show how many runs of a sweep are done, failed and left, how long the rest will\n"
        "take, and whether the sweep is still running. It works from any machine that\n"
        "can read the folder.",
        "example:\n  searchlab status results/weights",
    ),
    "report": Help(
        "make a page of findings, tables and figures from results",
        "Make one page, index.html, with the findings, tables and figures of one or more\n"
        "results folders. Each table is also saved as CSV and LaTeX, and each figure as\n"
        "a file of its own.",
        "example:\n  searchlab report results/weights",
    ),
    "audit": Help(
        "check whether a heuristic is admissible and consistent",
        "Check whether heuristics are admissible and consistent, and how close they come\n"
        "to the true cost. On a small problem every state is checked, which is a proof.\n"
        "On a large one, a sample is checked.",
        f"""main keys (commas compare heuristics, as in heuristic=manhattan,mine.py:h):
{_WHAT_TO_SEARCH}
  limits.expanded=N  the most states to check

{_MORE}

examples:
  searchlab audit problem=tiles problem.size=3 heuristic=manhattan,misplaced
  searchlab audit problem=tiles 'heuristic=homework/*.py:h' --csv grades.csv""",
    ),
    "list": Help(
        "list the problems, algorithms, heuristics and experiments",
        "List every name that a key can take, including your own presets and experiments.",
        "example:\n  searchlab list heuristics",
    ),
}
OVERVIEW = "\n".join(
    ["The lab for state-space search.", "", "commands:"]
    + [f"  {name:8}{text.summary}" for name, text in COMMANDS.items()]
)
FIRST_STEPS = """`searchlab COMMAND --help` explains a command and its main keys.

to begin:
  searchlab solve problem=romania trace=true
  searchlab run experiment=quickstart
  searchlab report results/quickstart
  searchlab run problem=korf100 instances=1-10 w=2,3,5 name=weights"""
