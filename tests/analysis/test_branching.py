"""B from L and T, and T from B and L, against the sum itself."""

import pytest
from pytest import approx

from searchlab import InputError, analysis


@pytest.mark.parametrize("branching", [0.6, 1, 1.08, 2, 35])
@pytest.mark.parametrize("length", [3, 18, 100])
def test_each_undoes_the_other(branching, length):
    total = sum(branching**depth for depth in range(1, length + 1))
    assert analysis.nodes_generated(branching, length) == approx(total, rel=1e-12)
    assert analysis.effective_branching_factor(length, total) == approx(branching)


def test_whole_numbers_come_out_whole():
    assert [analysis.nodes_generated(*given) for given in ((2, 3), (10, 5), (0, 4), (3, 0))] == [
        14,
        111_110,
        0,
        0,
    ]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: analysis.effective_branching_factor(0, 43), "length must be a whole number"),
        (lambda: analysis.effective_branching_factor(18, 0), "generated must be"),
        (lambda: analysis.nodes_generated(-1, 3), "branching must be"),
        (lambda: analysis.nodes_generated(30, 1.08), "length must be a whole number"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(InputError, match=message):
        call()
