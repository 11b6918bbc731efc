"""What holds of every fit, on small random knowledge bases with random labels."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ostend.learner.classes import ClassLearner
from ostend.learner.clock import Clock
from ostend.learner.fits import Examples
from ostend.ontologies.index.extensions import extension
from ostend.ontologies.model.concepts import is_alc
from ostend.ontologies.model.literals import BOOLEAN, DECIMAL, DOUBLE, INTEGER, STRING, Literal
from support.indexes import make_index


def random_index(rng):
    names = [f"i{number}" for number in range(rng.integers(1, 30))] + ["_:a", "_:b"]

    def draw():
        return rng.choice(names, rng.integers(len(names))).tolist()

    def value(datatypes):
        datatype = str(rng.choice(datatypes))
        return Literal(str(rng.integers(2 if datatype == BOOLEAN else 6)), datatype)

    kinds = ([INTEGER], [INTEGER, DECIMAL, DOUBLE], [BOOLEAN, STRING])
    return make_index(
        {f"C{number}": draw() for number in range(rng.integers(4))},
        {f"r{number}": list(zip(draw(), draw(), strict=False)) for number in range(rng.integers(3))},
        {"known": [(name, Literal(name)) for name in names]}
        | {f"d{number}": [(name, value(kinds[number])) for name in draw()] for number in range(rng.integers(4))},
    )


@pytest.mark.slow
@settings(max_examples=40)
@given(st.integers(0, 2**32), st.sampled_from(["full", "alc"]), st.booleans())
def test_every_answer_keeps_its_promise(seed, language, exact):
    rng = np.random.default_rng(seed)
    index = random_index(rng)
    labels = rng.integers(3, size=index.named_count)
    examples = Examples(np.flatnonzero(labels == 0), np.flatnonzero(labels == 1))
    learner = ClassLearner(index, language=language)

    fit = learner.fit(examples, rng, Clock(), exact=exact)
    covered = extension(index, fit.definition)
    assert fit.errors == (~covered[examples.positives]).sum() + covered[examples.negatives].sum()
    assert language == "full" or is_alc(fit.definition)

    for group in learner.lookalikes(examples, Clock()):
        assert len({*covered[group.positives], *covered[group.negatives]}) == 1

    unlabelled = np.flatnonzero(labels == 2)
    asked = learner.questions(fit, examples, unlabelled[:2], 5, rng, Clock())
    assert len(set(asked)) == len(asked) <= 5
    assert set(asked) <= set(unlabelled[2:])
