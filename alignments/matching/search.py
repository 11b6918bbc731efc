"""The learners' search for an expression, from the teacher's shared members or a sample of them."""

from dataclasses import replace
from typing import Any

import numpy as np

from ...learner.clock import Clock
from ...learner.fits import Examples, Language, Learner, Method
from ...learner.parts import Parts
from ...learner.repertoire import Repertoire
from ...ontologies.index import Ids
from ...ontologies.model.concepts import Named, Or, Role
from ...ontologies.model.relations import Entity, Expression, Union
from ..overlap import NONE
from .extents import Extents
from .noise import Noise

_ATTEMPTS = 4
_FIRST_NEGATIVES, _MORE_NEGATIVES = 1024, 4096
_PATIENCE = 60
"""A search that finds nothing is the slowest kind. This many are allowed, and two more for each success."""


class ExpressionSearch:
    """It takes no seed, so that an alignment depends on its inputs alone."""

    def __init__(self, extents: Extents, clock: Clock, language: Language, method: Method, parts: Parts) -> None:
        self._extents, self._clock = extents, clock
        index = extents.learner.index
        self._for_classes = Repertoire(index, language, method, parts)
        # A property's search fits a class many times over, to restrict its ends.
        quick = replace(parts, proposers=("beam",)) if method == "default" and not parts.proposers else parts
        self._for_properties = Repertoire(index, language, method, quick)
        self._patience = _PATIENCE
        self.skipped = 0

    def __call__(self, source: Entity, members: Ids, noise: Noise) -> list[Expression]:
        """Each attempt gets the last one's false positives as further negatives."""
        extents, rng = self._extents, np.random.default_rng(0)
        if not len(members := extents.independent(source, members, [source.iri])):
            return []
        if self._patience <= 0:
            self.skipped += 1
            return []
        learner, negatives = self._learner(source), NONE
        if isinstance(source, Named):
            negatives = np.setdiff1d(
                _spaced(extents.up_to_cut(source, extents.survey.shared), _FIRST_NEGATIVES), members
            )
        found: list[Expression] = []
        fits = False
        for _ in range(_ATTEMPTS):
            if self._clock.tick():
                break
            fit = learner.fit(
                Examples(members, negatives, complete=not extents.is_sampled(source)),
                rng,
                self._clock,
                exact=noise.threshold == 0,
            )
            # A rival with the very same members may have likelier names. The selector refused any other.
            claimed = learner.members(fit.definition)
            rivals = [each for each in fit.rivals if np.array_equal(learner.members(each), claimed)]
            found += [fit.definition, *rivals, *self._without_repairs(source, fit.definition)]
            overlap = extents.overlap(source, fit.definition)
            fits = noise.fits(*overlap.counts) and not isinstance(fit.definition, Entity)
            unseen = np.setdiff1d(overlap.learner_only, negatives)
            if not len(unseen) or fit.errors > len(members) / 2:
                break
            negatives = np.union1d(negatives, _spaced(unseen, _MORE_NEGATIVES))
        self._patience += 2 if fits else -1
        return found

    def _learner(self, source: Entity) -> Learner[Any]:
        if isinstance(source, Named):
            return self._for_classes.classes
        kind = "property" if isinstance(source, Role) else "data-property"
        return self._for_properties.learner(kind, self._extents.survey.salt)

    def _without_repairs(self, source: Entity, definition: Expression) -> list[Expression]:
        """A union's largest part, since the others may only make up for facts that the learner lacks."""
        if not isinstance(definition, Or | Union):
            return []
        return [max(definition.operands, key=lambda part: len(self._extents.overlap(source, part).both))]


def _spaced(items: Ids, most: int) -> Ids:
    """At most `most` of the items, evenly spaced."""
    return items[:: -(-len(items) // most) or 1]
