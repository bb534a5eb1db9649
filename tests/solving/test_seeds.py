"""The key `seed`."""

import random

import numpy as np
import pytest

import searchlab
from searchlab import InputError, analysis, solve

NOISY = """
import random, numpy

def h(state, goal):
    return random.random() + numpy.random.random()
"""
RUN = "problem=romania", "workers=0", "out=r"


def noise(state, goal):
    return random.random() + np.random.random()


def first_draw(seed):
    return random.Random(seed).random() + np.random.RandomState(seed).random()


def generators():
    return random.getstate(), np.random.get_state()[1].tobytes(), np.random.get_state()[2]


def test_it_multiplies_only_the_runs_of_the_users_code(cli, write, solve_json):
    write("mine.py", NOISY)
    command = *RUN, "heuristic=table,mine.py:h", "seed=0,1,2"
    before = generators()
    rows = searchlab.run(*command)
    assert generators() == before
    labels = ["astar table", "astar mine.py:h", "astar mine.py:h seed=1", "astar mine.py:h seed=2"]
    assert list(rows["variant"]) == labels and rows["run_id"].is_unique
    assert list(rows["seed"].fillna(-1)) == [-1, 0, 1, 2]
    assert list(rows["h_start"][1:]) == [first_draw(seed) for seed in range(3)]
    assert list(analysis.coverage(rows)["runs"]) == [3, 1]
    assert analysis.tradeoff(rows)["series"].nunique() == 2
    means = analysis.means(rows).set_index("variant")["generated"]
    assert means["astar mine.py:h"] == pytest.approx(rows["generated"][1:].mean())
    assert list(analysis.heuristic_worth(rows)["variant"].sort_values()) == sorted(labels[:2])
    printed = cli("run", *command)[1]
    assert "4 are done already" in printed and "mine.py:h" not in printed.partition("4 runs")[0]
    alone = solve_json("problem=romania", "heuristic=mine.py:h", "seed=2")
    assert [alone[name] for name in ("run_id", "h_start")] == list(
        rows.loc[3, ["run_id", "h_start"]]
    )
    assert solve_json("problem=romania", "heuristic=mine.py:h")["h_start"] == first_draw(0)


def test_the_plan_counts_no_seed_as_a_variant(cli):
    printed = cli("run", "problem=romania", "ties=random,fifo", "seed=1,2,3", "--dry-run")[1]
    assert "1 instance, 2 variants" in printed and "4 runs into" in printed


def test_a_seed_that_nothing_uses_is_named(cli):
    printed = cli("run", "problem=romania", "seed=1,2", "--dry-run")[1]
    assert "1 run into" in printed and "problem.seed" in printed
    assert "uses seed" not in cli("run", "+seed=1,2", "problem.seed=${seed}", "--dry-run")[1]


def test_solve_restores_the_callers_generators_only_if_it_seeds_them():
    before = generators()
    result = solve("romania", heuristic=noise, seed=7)
    assert (result.h_start, result.seed) == (first_draw(7), 7) and generators() == before
    random.seed(1)
    np.random.seed(1)
    before = generators()
    assert solve("romania", heuristic=noise).h_start == first_draw(1) and generators() != before


def test_a_users_problem_is_seeded():
    class Dice:
        start = 0

        def is_goal(self, state):
            return state == 1

        def successors(self, state):
            yield "roll", 1, 1

        def heuristic(self, state):
            return noise(state, None)

    assert solve(Dice(), seed=3).h_start == first_draw(3) and solve(Dice(), "bfs").seed == 0


def test_in_solve_it_still_chooses_a_generated_instance():
    result = solve("tiles", seed=3)
    assert (result.problem, result.seed) == ("tiles 3x3 seed=3", None)
    result = solve("tiles", heuristic=noise, seed=3, problem_seed=5, limits={"expanded": 1})
    assert (result.problem, result.h_start) == ("tiles 3x3 seed=5", first_draw(3))


@pytest.mark.parametrize("seed", [-1, 0.5, 2**32, "x", True])
def test_a_bad_seed_is_refused(seed):
    with pytest.raises(InputError, match="seed must be a whole number"):
        solve("romania", seed=seed)
