"""The learners' search for an expression, when all the teacher's shared members are known."""

from typing import Any

import numpy as np

from ...alignments.matching.extents import NONE, Extents
from ...alignments.matching.noise import Noise
from ...learner.clock import Clock
from ...learner.fits import Examples, Learner
from ...ontologies.index import Ids
from ...ontologies.model.concepts import Named, Or, Role
from ...ontologies.model.relations import Expression, Union
from ...ontologies.outline import Entity
from ..learner.repertoire import Repertoire

_ATTEMPTS = 4
_NEGATIVES = 4096
_RIVALS = 4


class ExpressionSearch:
    """It takes no seed, so that an alignment depends on its inputs alone."""

    def __init__(self, extents: Extents, repertoire: Repertoire, clock: Clock) -> None:
        self._extents, self._repertoire, self._clock = extents, repertoire, clock

    def __call__(self, source: Entity, members: Ids, noise: Noise) -> list[Expression]:
        """Each attempt is shown what the last one wrongly took in."""
        extents, rng = self._extents, np.random.default_rng(0)
        kind = "class" if isinstance(source, Named) else "property" if isinstance(source, Role) else "data-property"
        learner: Learner[Any] = self._repertoire.learner(kind, extents.survey.salt)
        members = extents.independent(source, members, [source.iri])
        negatives = np.setdiff1d(_spaced(extents.survey.shared), members) if kind == "class" else NONE
        found: list[Expression] = []
        for _ in range(_ATTEMPTS if len(members) else 0):
            if self._clock.tick():
                break
            fit = learner.fit(Examples(members, negatives), rng, self._clock, exact=noise.threshold == 0)
            found += [fit.definition, *fit.rivals[:_RIVALS], *self._without_repairs(source, fit.definition)]
            unseen = np.setdiff1d(extents.overlap(source, fit.definition).learner_only, negatives)
            if not len(unseen):
                break
            negatives = np.union1d(negatives, _spaced(unseen))
        return found

    def _without_repairs(self, source: Entity, definition: Expression) -> list[Expression]:
        """A union's largest part, since the others may only make up for facts that the learner lacks."""
        if not isinstance(definition, Or | Union):
            return []
        return [max(definition.operands, key=lambda part: len(self._extents.overlap(source, part).both))]


def _spaced(items: Ids) -> Ids:
    return items[:: -(-len(items) // _NEGATIVES) or 1]
