from itertools import product

import numpy as np
import pytest

from ostend.learner.classes import ClassLearner
from ostend.learner.clock import Clock
from ostend.learner.fits import Examples
from support.indexes import make_index

LINES = ["012", "345", "678", "036", "147", "258", "048", "246"]


@pytest.mark.parametrize("negated", [False, True])
def test_eight_lines_of_three_are_found_on_boards_never_seen(negated):
    rng, boards = np.random.default_rng(0), ["".join(each) for each in product("xob", repeat=9)]
    boards = rng.choice(boards, 2500, replace=False).tolist()
    squares = {
        f"urn:{mark}{at}": [f"urn:{b}" for b in boards if b[at] == mark] for mark in "xob" for at in range(9)
    }
    index = make_index(squares)
    wins = [
        board for board in boards if any(all(board[int(at)] == "x" for at in line) for line in LINES) != negated
    ]
    members, shown = np.sort([index.ids[f"urn:{board}"] for board in wins]), rng.permutation(2500)[:1200]
    learner = ClassLearner(index)
    fit = learner.fit(Examples(np.intersect1d(shown, members), np.setdiff1d(shown, members)), rng, Clock())
    assert np.array_equal(learner.members(fit.definition), members)


@pytest.mark.parametrize(
    ("rules", "conditions", "columns", "values", "noise"),
    [(10, 4, 20, 2, 0), (20, 2, 40, 6, 0), (10, 3, 12, 3, 0.1)],
)
def test_long_rules_wide_tables_and_wrong_labels_do_not_hide_the_alternatives(
    rules, conditions, columns, values, noise
):
    rng = np.random.default_rng(7)
    cells, true = rng.integers(values, size=(3000, columns)), np.zeros(3000, bool)
    for _ in range(rules):
        tested = cells[:, rng.choice(columns, conditions, replace=False)]
        true |= (tested == rng.integers(values, size=conditions)).all(axis=1)
    rows = np.array([f"urn:{row:04}" for row in range(3000)])
    index = make_index(
        {f"urn:c{c}-{v}": rows[cells[:, c] == v].tolist() for c in range(columns) for v in range(values)}
    )
    labels, learner = true[:2000] ^ (rng.random(2000) < noise), ClassLearner(index)
    fit = learner.fit(Examples(np.flatnonzero(labels), np.flatnonzero(~labels)), rng, Clock())
    assert (np.isin(np.arange(2000, 3000), learner.members(fit.definition)) == true[2000:]).mean() > 0.99
