"""Tables and figures from result rows. It reads rows, and never searches.

Each function takes the DataFrame of `searchlab.load` or `pandas.read_parquet`.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from searchlab.analysis.anytime import *  # noqa: F403
    from searchlab.analysis.anytime_plots import *  # noqa: F403
    from searchlab.analysis.averaging import *  # noqa: F403
    from searchlab.analysis.branching import *  # noqa: F403
    from searchlab.analysis.commands import *  # noqa: F403
    from searchlab.analysis.comparison_plots import *  # noqa: F403
    from searchlab.analysis.conclusions import *  # noqa: F403
    from searchlab.analysis.depth_plots import *  # noqa: F403
    from searchlab.analysis.depths import *  # noqa: F403
    from searchlab.analysis.labels import *  # noqa: F403
    from searchlab.analysis.page import *  # noqa: F403
    from searchlab.analysis.paired import *  # noqa: F403
    from searchlab.analysis.paired_plots import *  # noqa: F403
    from searchlab.analysis.parameters import *  # noqa: F403
    from searchlab.analysis.rank_plots import *  # noqa: F403
    from searchlab.analysis.ranks import *  # noqa: F403
    from searchlab.analysis.remarks import *  # noqa: F403
    from searchlab.analysis.tables import *  # noqa: F403
    from searchlab.analysis.tradeoffs import *  # noqa: F403
else:
    # Imported on first use: the table that ends a sweep must not wait for matplotlib.
    _NAMES = {
        "tables": "summary coverage limits means optimality game_values bound_breaches "
        "impossible_runs published_disagreements cheaper_than_published instance_table",
        "ranks": "ranking",
        "parameters": "across",
        "conclusions": "findings",
        "commands": "solve_commands",
        "labels": "labelled",
        "tradeoffs": "tradeoff heuristic_worth",
        "anytime": "incumbents cut_short anytime_profile",
        "anytime_plots": "anytime_plot",
        "averaging": "spread",
        "branching": "effective_branching_factor nodes_generated",
        "depths": "by_depth predicted_nodes",
        "paired": "significance",
        "remarks": "notices",
        "comparison_plots": "coverage_plot tradeoff_plot heuristic_plot",
        "rank_plots": "ranking_plot means_plot across_plot",
        "depth_plots": "depth_plot branching_plot penetrance_plot",
        "paired_plots": "cactus_plot scatter_plot significance_plot",
        "page": "report",
    }
    _HOMES = {name: home for home, names in _NAMES.items() for name in names.split()}
    __all__ = sorted(_HOMES)

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
