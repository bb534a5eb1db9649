# %% [markdown]
# # From rows to a table and a figure
#
# Run this file, or open it as a notebook in VS Code, Spyder or Jupytext.

# %%
import searchlab
from searchlab import analysis

rows = searchlab.run(
    "problem=tiles", "problem.count=30", "heuristic=misplaced,manhattan", "w=1,1.5,3",
    "limits.expanded=20000", "workers=0", "name=notebook",
)  # fmt: skip

# %% The rows are a plain DataFrame, so ask it anything.
solved = rows[rows["status"] == "solved"]
print(solved.pivot_table(index="w", columns="heuristic", values="generated", aggfunc="median"))

# %% That leaves out the runs that met the limit, which are the hardest. The ranking counts them.
print(analysis.ranking(rows)[["variant", "rank", "answered", "geometric", "median", "at_least"]])

# %% Filter first, to choose what is compared. Is Manhattan distance really better at w = 1?
print(analysis.significance(rows.query("w == 1"))[["first", "wins", "losses", "p_holm"]])

# %% A figure is matplotlib's. As the last line of a cell, it is shown.
figure = analysis.tradeoff_plot(rows)
figure.suptitle("What a weight buys on the 8-puzzle")
figure.savefig("tradeoff.pdf")
figure  # noqa: B018

# %% All of it, on one page.
print(analysis.report(rows, "results/notebook/_report", folders=["results/notebook"]))
