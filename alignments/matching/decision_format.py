"""Decisions as SSSOM, about one teacher's outline and one learner's vocabulary."""

from collections.abc import Container, Iterable, Mapping, Sequence
from pathlib import Path

from ...base.errors import InputError
from ...base.tables import inert, unguarded
from ...base.wording import near_names, suggestion
from ...ontologies.manchester import parse_expression
from ...ontologies.model.concepts import Named, Role
from ...ontologies.model.relations import Entity, Expression
from ...ontologies.notation import manchester
from ...ontologies.vocabulary import Vocabulary, decoded, local_name
from ..correspondences import Comparison, Correspondence
from ..entities import KIND_NAMES, MINTED_EXPRESSION, entities_of, iri_of, kind_of, minted_iri
from ..formats.sssom import metadata_block, prefixes_for, sssom_row
from ..outline import Outline
from .candidates import RowKey
from .decision_lines import COLUMNS, DecisionLine, DecisionLines, header_under, stamp
from .decisions import Decision

DECISIONS = "decisions.sssom.tsv"
JUSTIFICATION = "semapv:ManualMappingCuration"
_NOT_MANUAL = "semapv:MappingReview"
_COMPARISONS = (Comparison.EQUIVALENT, Comparison.NARROWER, Comparison.BROADER)


class DecisionFormat:
    def __init__(self, outline: Outline, learner: Vocabulary) -> None:
        self._learner = learner
        self._sources = {entry.iri: entry for entry in reversed(outline)}
        self._targets = set(entities_of(learner.index))
        iris = [MINTED_EXPRESSION + "typed", *self._sources, *(target.iri for target in self._targets)]
        self._prefixes = prefixes_for(iris)
        self.header = header_under(metadata_block(self._prefixes, "urn:ostend:decisions"))

    def label(self, source: str) -> str:
        labels = self._sources[source].labels if source in self._sources else ()
        return next(iter(labels), None) or decoded(local_name(source))

    def cells(self, key: RowKey, prefixes: Mapping[str, str] | None = None) -> dict[str, str]:
        """Those that name the row, whatever is decided about it."""
        source, comparison, target = key
        iri = iri_of(target) or minted_iri(target)
        text = self._learner.label(iri) if iri_of(target) else manchester(target, self._learner)
        labels = {source.iri: self.label(source.iri), iri: text}
        row = sssom_row(Correspondence(source, iri, comparison), JUSTIFICATION, labels, prefixes or self._prefixes)
        return {column: row[column] for column in COLUMNS if column not in ("reviewer_agreement", "other")}

    def typed(self, source: str, comparison: Comparison, text: str) -> RowKey:
        """The row that a person states by typing a Manchester expression."""
        source = self._source_named(source)
        entity, target = self._sources[source].entity, parse_expression(text, self._learner)
        if kind_of(target) is not type(entity):
            kind = ("an " if isinstance(entity, Role) else "a ") + KIND_NAMES[type(entity)]
            raise InputError(f"{self.label(source)} needs an expression for {kind}, not {text}")
        return entity, comparison, target

    def _source_named(self, name: str) -> str:
        """The IRI of the teacher's entity with this IRI, local name or label."""
        if name in self._sources:
            return name
        names = {iri: (decoded(local_name(iri)), *entry.labels) for iri, entry in self._sources.items()}
        found = sorted(iri for iri, known in names.items() if name in known)
        if len(found) > 1:
            raise InputError(f"{name} may be the teacher's {' or '.join(found[:3])}; give the whole IRI")
        if not found:
            near = near_names(name, dict.fromkeys(each for known in names.values() for each in known))
            raise InputError(f"the teacher has no class or property {name}{suggestion(near)}")
        return found[0]

    def is_reversed(self, file: DecisionLines) -> bool:
        """Whether the file is about the alignment in which the teacher and the learner have changed places."""
        learners = {target.iri for target in self._targets}

        def fits(cell: Correspondence, sources: Container[str], targets: Container[str]) -> bool:
            target = str(cell.target)
            return str(cell.source) in sources and (target in targets or target.startswith(MINTED_EXPRESSION))

        ways = {
            (fits(cell, self._sources, learners), fits(cell, learners, self._sources))
            for line in file.lines
            for cell in line.row.mappings
        }
        return (False, True) in ways and (True, False) not in ways

    def decisions(
        self, file: DecisionLines, path: Path, known: Iterable[Expression] = (), *, with_gone: bool = False
    ) -> tuple[list[Decision], list[str]]:
        """The decisions, and notes on rows that do not apply. `known` expressions are recognised by their ids.

        `with_gone` is for a file from an earlier release of the same ontologies, whose terms may since have gone.
        """
        minted = {minted_iri(each): each for each in known if not iri_of(each)} if file.lines else {}
        decisions, skipped = [], []
        for line in file.lines:
            for cell in line.row.mappings:
                if line.verdict and (key := self._key(line, cell, minted, path, with_gone)):
                    labels = unguarded(line.row.cells.get("subject_label", "")), unguarded(cell.target_label)
                    decisions.append(
                        Decision(key, line.verdict, line.time, line.dated_by, line.by, line.labeller, labels)
                    )
                elif line.verdict != "withdrawn":
                    skipped.append(f"{cell.source} {cell.comparison} {cell.target}")
        notes = [f"{path.name}: {note}" for note in file.table.notes]
        if skipped:
            notes.append(
                f"{path.name}: rows that are unsure, or name something that these ontologies lack, and so decide "
                f"nothing: {len(skipped):,}, such as {skipped[0]}"
            )
        return decisions, notes

    def _key(
        self,
        line: DecisionLine,
        cell: Correspondence,
        minted: Mapping[str, Expression],
        path: Path,
        with_gone: bool,
    ) -> RowKey | None:
        source, target = str(cell.source), str(cell.target)
        if line.comparison is None or line.comparison not in _COMPARISONS:
            return None
        if source not in self._sources:
            kind = next((kind for kind in KIND_NAMES if kind(target) in self._targets), Named)
            return (kind(source), line.comparison, kind(target)) if with_gone else None
        entity = self._sources[source].entity
        name = type(entity)(target)
        if not target.startswith(MINTED_EXPRESSION):
            return (entity, line.comparison, name) if with_gone or name in self._targets else None
        # A person may have edited the label, so it wins over the id. If they have not, it need not be parsed.
        known = minted.get(target)
        if known is not None and cell.target_label in ("", inert(manchester(known, self._learner))):
            return entity, line.comparison, known
        try:
            return self.typed(source, line.comparison, unguarded(cell.target_label))
        except InputError as error:
            if with_gone and line.states_time and target != MINTED_EXPRESSION + "typed":
                return entity, line.comparison, name  # ostend wrote it, so it was once right.
            if line.verdict == "withdrawn":  # The page cannot check an expression, so this takes back a typo.
                return None
            place = f"{path}, line {line.row.span.stop}, the row for {self.label(source)}"
            raise InputError(f"{place}: {error}") from error

    def extended(self, file: DecisionLines, decisions: Sequence[Decision]) -> str:
        """The file's text with a line for each decision."""
        named = (iri for each in decisions for iri in (each.key[0].iri, iri_of(each.key[2])) if iri)
        prefixes = prefixes_for([MINTED_EXPRESSION + "typed", *named])
        rows = [self._line(decision, prefixes) for decision in decisions]
        return file.extended(rows, {prefix: iri for iri, prefix in prefixes.items()})

    def _line(self, decision: Decision, prefixes: Mapping[str, str]) -> dict[str, str]:
        source, _, target = decision.key
        cells = self.cells(decision.key, prefixes) | {
            "predicate_modifier": "Not" * (decision.verdict == "rejected"),
            "mapping_justification": JUSTIFICATION if decision.labeller == "person" else _NOT_MANUAL,
            "reviewer_agreement": "0.0" * (decision.verdict == "withdrawn"),  # SSSOM's way to say "not sure".
            "other": stamp(decision.verdict, decision.time, decision.dated_by, decision.by, decision.labeller),
        }
        if source.iri not in self._sources:
            cells["subject_label"] = inert(decision.labels[0])
        if isinstance(target, Entity) and iri_of(target) and target not in self._targets:
            cells["object_label"] = inert(decision.labels[1])
        return cells
