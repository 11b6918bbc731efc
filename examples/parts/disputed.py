"""A question strategy: ask about the individuals on which most of the fit's rivals disagree with it.

From this folder: ostend teach TEACHER LEARNER CLASS --questions disputed:ask
"""

import numpy as np

from ostend.learner import Fit
from ostend.learner.parts import Problem
from ostend.ontologies.index import Ids
from ostend.ontologies.index.extensions import extension


def ask(problem: Problem, fit: Fit, askable: Ids, count: int) -> Ids:
    shuffled = problem.rng.permutation(askable)
    said = extension(problem.index, fit.definition)[shuffled]
    against = np.zeros(len(shuffled), int)
    for rival in fit.rivals:
        against += extension(problem.index, rival)[shuffled] != said
    most = np.argsort(-against, kind="stable")[:count]
    return shuffled[most[against[most] > 0]]
