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
