import numpy as np

from ostend.learner.classes import ClassLearner
from ostend.learner.clock import Clock
from ostend.learner.fits import Examples
from ostend.ontologies.index.extensions import extension

POSITIVES, NEGATIVES = ["p1", "p2", "p3"], ["n1", "n2", "n3"]


def examples_of(index, positives=POSITIVES, negatives=NEGATIVES):
    return Examples(*(np.array(sorted(index.ids[n] for n in names), np.int64) for names in (positives, negatives)))


def labelled_by(index, concept, count=None):
    """The first individuals, or all, with the labels that the concept gives them."""
    labels = extension(index, concept)[: count or index.named_count]
    return Examples(np.flatnonzero(labels), np.flatnonzero(~labels))


def fit(index, examples, *, language="full", method="default", **options):
    learner = ClassLearner(index, language=language, method=method)
    return learner.fit(examples, np.random.default_rng(0), Clock(), **options)
