"""The rows of an alignment, as result.json has them, once a person's decisions are applied."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, cast

from ..alignments.coherence.merge import Violation
from ..alignments.correspondences import Alignment, Comparison, Correspondence
from ..alignments.entities import iri_of
from ..alignments.formats.exports import alignment_files
from ..alignments.homonyms import homonyms
from ..alignments.matching.answer_model import expected_changes
from ..alignments.matching.candidates import SURE, CandidateRow, RowKey, row_id
from ..alignments.matching.decision_lines import time_text
from ..alignments.matching.decisions import Decision, latest
from ..alignments.matching.inputs import Matching
from ..alignments.matching.selecting import UNCHECKED, CoherentRows, Pace
from ..alignments.matching.stale import Stale
from ..alignments.outline import OutlineEntry
from ..alignments.overlap import NO_OVERLAP
from ..base.collector import without_garbage_collection
from ..base.judges import Labeller
from ..base.options import option
from ..base.wording import counted
from ..learner.validation.audit import RISK, Tally
from ..ontologies.index import Ids
from ..ontologies.index.extensions import depends_on_closed_world
from ..ontologies.knowledge_base import KnowledgeBase, catalog, ontology_turtle
from ..ontologies.model.relations import ENTITIES, Entity, Restricted, TermKind, expression_length
from ..ontologies.notation import manchester
from .alignment_results import correspondence_of
from .alignment_schema import (
    AlignmentRow,
    AlignmentSummary,
    Case,
    DecisionRecord,
    RowName,
    StaleDecision,
    Subsumption,
    Term,
)
from .answers import AnswersBy
from .findings import LISTED, item_name
from .row_cards import term_of
from .schema import Untaught
from .since import changes_since

_EXAMPLES = 4
_KINDS: dict[type[Entity], TermKind] = {entity: kind for kind, entity in ENTITIES.items()}
_WORTH_A_LOOK = 0.15
"""The confidence from which a review asks about a rejected equivalence."""
_HOMONYM = "the two ontologies use {} in different senses, so alignment.ttl has a comment on it and no axiom"
_UNCHECKED = "{} ran out of time before the check for coherence, and stay out until `ostend review` checks them"


class ChosenRows:
    """The rows that a matching gives, once a person's decisions are applied.

    `earlier` is the choice before the last decisions. What those leave alone is not worked out again.
    """

    def __init__(
        self,
        matching: Matching,
        decisions: Sequence[Decision] = (),
        earlier: "ChosenRows | None" = None,
        pace: Pace | None = None,
    ) -> None:
        self.decisions = tuple(decisions)
        self._described: dict[RowKey, AlignmentRow] = earlier._described if earlier else {}
        self._standing = latest(decisions)
        self._matching, self._extents = matching, matching.extents
        self._entries = {entry.entity: entry for entry in self._extents.survey.outline}
        candidates, self._stale = matching.decided(decisions)
        self._successors = {key for each in self._stale for key in each.successors}
        with without_garbage_collection():
            selection = CoherentRows(
                candidates,
                self._extents,
                matching.teacher,
                conservative=matching.conservative,
                joint=matching.answer_model.joint,
                used=earlier._merge if earlier else None,
                pace=pace,
            )
        self._subsumptions, self._skos_only = selection.subsumptions, selection.skos_only
        self._merge, self._counted = selection.merge, selection.merge.counted()
        places = {entity: place for place, entity in enumerate(self._entries)}
        self.candidates = sorted(selection.rows, key=lambda c: (places[c.source], -c.confidence, c.id))
        self.work = selection.merge.work
        self._passed = {each.key for each in candidates if not each.rejected}
        self._priorities = self.priorities(self.candidates)
        self._accepted = [each for each in self.candidates if not each.rejected]
        self._defined = {each.source for each in self._accepted if each.comparison is Comparison.EQUIVALENT}

    @cached_property
    def _rows(self) -> list[AlignmentRow]:
        return [self.row_of(each) for each in self._accepted]

    @cached_property
    def cells(self) -> tuple[Correspondence, ...]:
        return tuple(
            correspondence_of(row, each.target) for row, each in zip(self._rows, self._accepted, strict=True)
        )

    def as_checked(self, candidates: Sequence[CandidateRow]) -> list[CandidateRow]:
        """Later candidates, with the refusals of this check for coherence in place of a new one."""
        checked = {each.key: each for each in self.candidates if each.key in self._passed}
        return [
            row.refused(old.reason) if not row.decision and (old := checked.get(row.key)) and old.rejected else row
            for row in candidates
        ]

    def priorities(self, candidates: Sequence[CandidateRow]) -> dict[RowKey, float]:
        """A row that may replace a stale decision comes before all others."""
        changes = expected_changes(candidates)
        return changes | {
            each.key: 1.0 for each in candidates if each.key in self._successors and not each.decision
        }

    def row(self, key: RowKey) -> AlignmentRow:
        if self._matching.releases.lost(key):
            name = self._name(key, self._standing[key].labels if key in self._standing else ("", ""))
            nothing = {"length": 0, "confidence": 0, "support": 0, "counterexamples": [], "ties": []}
            return AlignmentRow(**dict(name), kind=_KINDS[type(key[0])], closed_world=False, **nothing)
        return self.row_of(self._by_key.get(key) or CandidateRow(*key, 0.0, rejected=True))

    @cached_property
    def _by_key(self) -> dict[RowKey, CandidateRow]:
        return {each.key: each for each in self.candidates}

    def summary(self, run: AlignmentSummary) -> AlignmentSummary:
        """`run` with these rows in place of its own."""
        learner, format_ = self._extents.learner, self._matching.decision_format
        rejected = [self.row_of(each) for each in self.candidates if each.rejected]
        tried = {row.source for row in rejected}
        aligned = {row.source for row in self._rows}
        endings = tuple(each.partition("{}")[2] for each in (_HOMONYM, _UNCHECKED))
        notes = [note for note in run.notes if not note.endswith(endings)]
        notes += [_HOMONYM.format(iri) for iri in homonyms(self.cells, learner.index)]
        if unchecked := sum(row.reason == UNCHECKED for row in rejected):
            notes.append(_UNCHECKED.format(counted(unchecked, "row")))
        ties = {iri: learner.short(iri) for row in (*self._rows, *rejected) for iri in row.ties}
        return run.model_copy(
            update={
                "correspondences": self._rows,
                "rejected": rejected,
                "untaught": [
                    self._untaught(entry, entry.iri in tried)
                    for entry in self._entries.values()
                    if entry.iri not in aligned
                ],
                "names": ties | {entry.iri: format_.label(entry.iri) for entry in self._entries.values()},
                "decisions": [_record(each) for each in sorted(self.decisions, key=lambda each: each.time)],
                "decisions_header": format_.header,
                "judges": _judges(self._standing.values()),
                "stale": list(map(self._stale_decision, self._stale)),
                "since": run.since and changes_since(run, run.since, self._rows),
                "notes": notes,
                "status": "budget" if unchecked else run.status,
            }
        )

    def alignment(self, run: AlignmentSummary, kb: KnowledgeBase) -> Alignment:
        return Alignment(self.cells, run.teacher_ontology, kb.ontology_iris[0])

    def files(self, grown: KnowledgeBase, alignment: Alignment) -> dict[str, str]:
        """The exports. `grown` is the learner's knowledge base with the new classes."""
        labels = {entry.iri: entry.labels[0] for entry in self._entries.values() if entry.labels}
        links = self._matching.links()
        exports = alignment_files(alignment, labels, self._extents.learner, counted=self._counted, links=links)
        return exports | {"ontology.ttl": ontology_turtle(grown), "catalog-v001.xml": catalog(grown)}

    def row_of(self, candidate: CandidateRow) -> AlignmentRow:
        key = candidate.key
        if (row := self._described.get(key)) is None:
            row = self._described[key] = self._describe(candidate)
        changes: dict[str, Any] = {
            "confidence": round(candidate.confidence, 4),
            "evidence": list(candidate.evidence),
            "ties": list(candidate.ties),
            "doubtful": self.is_doubtful(candidate),
            "priority": round(self._priorities.get(key, 0), 4),
            "decision": candidate.decision,
            "decided_by": self._standing[key].by if candidate.decision else "",
            "reason": candidate.reason,
        }
        if candidate.key in self._skos_only:
            changes["skos_only"] = True
        if not candidate.rejected and (added := self._subsumptions.get(candidate.key)):
            changes |= {
                "subsumptions": list(map(self._subsumption, added[:_EXAMPLES])),
                "subsumption_count": len(added),
            }
        return row.model_copy(update=changes)

    def _name(self, key: RowKey, labels: tuple[str, str] = ("", "")) -> RowName:
        """`labels` stand in for those of terms that are gone."""
        source, comparison, target = key
        gone = {term.side for term in self._matching.releases.lost(key) if term.is_gone}
        return RowName(
            id=row_id(key),
            source=source.iri,
            source_label=(0 in gone and labels[0]) or self._matching.decision_format.label(source.iri),
            relation=cast(Any, comparison.name.lower()),
            definition=(1 in gone and labels[1]) or manchester(target, self._extents.learner),
            target=iri_of(target),
        )

    def _stale_decision(self, stale: Stale) -> StaleDecision:
        decision, term = stale.decision, stale.term
        return StaleDecision(
            **dict(self._name(decision.key, decision.labels)),
            verdict="accepted" if decision.verdict == "accepted" else "rejected",
            side="learner" if term.side else "teacher",
            term=term.entity.iri,
            cause="gone" if term.is_gone else "obsolete",
            replaced_by=[each.iri for each in term.replacements],
            proposed=list(map(self._name, stale.successors)),
        )

    def _target_term(self, candidate: CandidateRow) -> Term | None:
        name = candidate.target.relation if isinstance(candidate.target, Restricted) else candidate.target
        entry = self._matching.learner_entries.get(type(name)(name.iri)) if isinstance(name, Entity) else None
        return entry and term_of(entry, self._extents.learner.label)

    def _subsumption(self, violation: Violation) -> Subsumption:
        assert violation.parent is not None
        label = self._extents.learner.label if violation.side else self._matching.decision_format.label
        iri, under = violation.entity.iri, violation.parent.iri
        side = "learner" if violation.side else "teacher"
        return Subsumption(side=side, iri=iri, under=under, text=f"the {side}'s {label(iri)} ⊑ {label(under)}")

    def _describe(self, candidate: CandidateRow) -> AlignmentRow:
        """What no decision changes."""
        source, comparison, target = candidate.key
        learner, kind = self._extents.learner, self._entries[source].kind
        # Knowing only which individuals have a value neither confirms nor refutes a row about the values.
        is_blind = self._extents.by_holders(source) or (kind == "class" and not len(self._extents.survey.shared))
        overlap = NO_OVERLAP if is_blind else self._extents.overlap(source, target)

        def cases(items: Ids) -> list[Case]:
            names = [item_name(learner, kind, item) for item in items[:LISTED].tolist()]
            return [Case(iri=name, label=" → ".join(map(learner.label, name.split(" ")))) for name in names]

        teacher_only, learner_only = cases(overlap.teacher_only), cases(overlap.learner_only)
        against = list(map(cases, overlap.against(comparison)))
        in_turns = [side[at].iri for at in range(LISTED) for side in against if at < len(side)]
        is_tested = overlap.precision is not None and overlap.recall is not None
        both, missed, extra = overlap.counts
        is_sample = is_tested and self._extents.is_sampled(source)
        return AlignmentRow(
            id=candidate.id,
            source=source.iri,
            source_label=self._matching.decision_format.label(source.iri),
            kind=kind,
            relation=cast(Any, comparison.name.lower()),
            definition=manchester(target, learner),
            target=iri_of(target),
            source_term=term_of(self._entries[source], self._matching.decision_format.label),
            target_term=self._target_term(candidate),
            length=expression_length(target),
            confidence=0,
            support=len(overlap.both),
            precision=round(overlap.precision or 0, 4) if is_tested else None,
            recall=round(overlap.recall or 0, 4) if is_tested else None,
            precision_bound=_bound(both, extra) if is_sample else None,
            recall_bound=_bound(both, missed) if is_sample else None,
            examples=cases(overlap.both[:_EXAMPLES]),
            teacher_only=teacher_only,
            learner_only=learner_only,
            teacher_only_count=len(overlap.teacher_only),
            learner_only_count=len(overlap.learner_only),
            counterexamples=in_turns[:LISTED] if is_tested else [],
            ties=[],
            closed_world=depends_on_closed_world(learner.index, target),
            skos_only=self._entries[source].is_concept or learner.describe(iri_of(target) or "").is_concept,
            sssom=self._matching.decision_format.cells(candidate.key),
        )

    def is_doubtful(self, candidate: CandidateRow) -> bool:
        if (
            candidate.decision
            or candidate.reason == UNCHECKED
            or (candidate.rejected and candidate.source == candidate.target)
        ):
            return False
        if candidate.key in self._successors:
            return True
        if not candidate.rejected:
            return candidate.confidence < SURE
        is_open = candidate.comparison is Comparison.EQUIVALENT and candidate.source not in self._defined
        return is_open and candidate.confidence >= _WORTH_A_LOOK

    def _untaught(self, entry: OutlineEntry, has_rejected: bool) -> Untaught:
        if entry.iri in self._extents.survey.withheld:
            return Untaught(iri=entry.iri, status="budget", reason="a cap on labels kept its members back")
        if has_rejected:
            return Untaught(iri=entry.iri, status="rejected", reason="its candidates were rejected")
        if self._extents.by_holders(entry.entity):
            reason = f"no name is like it, and values are compared only with {option('allow_values', True)}"
            return Untaught(iri=entry.iri, status="unmatched", reason=reason)
        if len(self._extents.of_source(entry.entity)):
            return Untaught(iri=entry.iri, status="unmatched", reason="no name or expression has its members")
        return Untaught(iri=entry.iri, status="unshared", reason="it has no shared members, and no name is like it")


def _bound(right: int, wrong: int) -> float:
    """The audit's bound, which holds however the sample came to have its size."""
    return math.floor(Tally(right + wrong, wrong).lower_bound(RISK) * 1e4) / 1e4


def _record(decision: Decision) -> DecisionRecord:
    return DecisionRecord(
        row=row_id(decision.key),
        source=decision.key[0].iri,
        verdict=decision.verdict,
        time=time_text(decision.time),
        dated_by=decision.dated_by,
        by=decision.by,
        labeller=decision.labeller,
    )


def _judges(decisions: Iterable[Decision]) -> list[AnswersBy]:
    counts = Counter[tuple[str, Labeller]]((each.by, each.labeller) for each in decisions if each.by)
    return [AnswersBy(by=by, labeller=labeller, count=count) for (by, labeller), count in counts.items()]
