"""Learning a relation from pairs of an individual and a value. See docs/properties.md."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from ...ontologies.index import Ids, Index, pack, unpack
from ...ontologies.index.extensions import extension, relation_matrix
from ...ontologies.model.concepts import Concept, Role
from ...ontologies.model.literals import Literal
from ...ontologies.model.relations import Chain, DataProperty, Relation, Restricted, Union
from ..fits import Language, Learner
from .paths import Paths, Property, Steps, role_steps
from .relations import OWL, PairLearner


class ValueLearner(PairLearner):
    """An item is `pack(individual, code(value))`. A code has 32 bits, and is the same whenever it is asked for."""

    nothing = DataProperty(OWL + "bottomDataProperty")

    def __init__(
        self,
        index: Index,
        classes: Learner[Concept],
        code: Callable[[Literal], int],
        *,
        language: Language = "full",
    ) -> None:
        super().__init__(index, classes, language=language)
        self._code = code

    @cached_property
    def _facts(self) -> dict[Property, Ids]:
        facts: dict[Property, Ids] = {}
        for iri, columns in self.index.columns.items():
            coded = [pack(c.subjects, np.fromiter(map(self._code, c.literals), np.int64)[c.ranks]) for c in columns]
            facts[DataProperty(iri)] = np.unique(np.concatenate([np.zeros(0, np.int64), *coded]))
        return facts

    def _build_paths(self) -> Paths:
        return Paths(role_steps(self.index, inverses=self._inverses), Steps(self.index, self._facts))

    def members(self, definition: Relation) -> Ids:
        items = self._items(definition)
        return items[unpack(items)[0] < self.index.named_count]

    def _items(self, relation: Relation) -> Ids:
        match relation:
            case DataProperty() | Role():
                return self._facts.get(relation, np.zeros(0, np.int64))
            case Union(operands):
                return np.unique(np.concatenate([self._items(operand) for operand in operands]))
            case Restricted(inner, domain):
                items = self._items(inner)
                return items[extension(self.index, domain)[unpack(items)[0]]]
            case Chain(steps):
                holders, codes = unpack(self._items(steps[-1]))
                codes, columns = np.unique(codes, return_inverse=True)
                ones = np.ones(len(holders), np.float32)
                reached = csr_array((ones, (holders, columns)), shape=(self.index.size, len(codes)))
                for step in reversed(steps[:-1]):
                    reached = relation_matrix(self.index, step) @ reached
                firsts, columns = reached.nonzero()
                return np.sort(pack(firsts, codes[columns]))

    def named(self) -> list[Relation]:
        return [DataProperty(iri) for iri in self.index.columns]
