"""How a step's result compares with what its scenario expects."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from ..alignments.correspondences import Alignment, Comparison
from ..alignments.entities import iri_of
from ..alignments.evaluation import evaluate
from ..alignments.links import Link, shared
from ..alignments.scoring import Score
from ..base.errors import located
from ..ontologies.index import Ids, pack
from ..ontologies.index.extensions import members
from ..ontologies.manchester import parse, parse_expression
from ..ontologies.model.relations import Expression
from ..ontologies.notation import manchester
from ..ontologies.vocabulary import Vocabulary
from ..runs.definition_results import DefinitionResult
from .schema import DefinitionsCheck, MembersCheck


def score_links(teacher: Vocabulary, learner: Vocabulary, link: Link, true_links: Path) -> Score:
    found, true = (pack(*shared(teacher, learner, mode)) for mode in (link, Link("file", path=true_links)))
    return Score(len(np.intersect1d(found, true)), len(found), len(true))


def score_alignment(
    found: Alignment, reference: Alignment, sides: tuple[Vocabulary, Vocabulary], link: Link
) -> Score:
    """As `ostend evaluate` does, so a reference may run either way, and one for other ontologies is an error."""
    score = evaluate(found, reference=reference, ontologies=sides, link=link).score
    assert score is not None
    return score


class ExpectedMembers:
    """Built before the dialogue, so that a slip in the scenario costs no time."""

    def __init__(self, text: str, learner: Vocabulary) -> None:
        with located("expect"):
            concept = parse(text, learner)
        self._definition, self._members = manchester(concept, learner), members(learner.index, concept)

    def check(self, result: DefinitionResult, linked: Ids) -> MembersCheck | None:
        if result.summary.kind != "class":
            return None
        differing = np.intersect1d(np.setxor1d(self._members, result.covered), linked)
        return MembersCheck(definition=self._definition, individuals=len(linked), differing=len(differing))


class ExpectedDefinitions:
    def __init__(self, texts: Mapping[str, str], teacher: Vocabulary, learner: Vocabulary) -> None:
        kinds = ("class", "object property", "data property")
        with located("expect_each"):
            self._expected: dict[str, Expression] = {
                teacher.find_among(name, kinds): parse_expression(text, learner) for name, text in texts.items()
            }

    def check(self, alignment: Alignment) -> DefinitionsCheck:
        found = {
            iri_of(c.source): c.target for c in alignment.correspondences if c.comparison is Comparison.EQUIVALENT
        }
        unmet = [iri for iri, expression in self._expected.items() if found.get(iri) != expression]
        return DefinitionsCheck(count=len(self._expected), unmet=unmet)
