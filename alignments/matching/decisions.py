"""What a person accepted, rejected or wrote, in an SSSOM file that is theirs."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ...base.errors import InputError
from ...base.files import read_text, write_atomically
from ...base.tables import inert, table_text, unguarded
from ...ontologies.manchester import parse_expression
from ...ontologies.model.concepts import Role
from ...ontologies.model.relations import Expression
from ...ontologies.notation import manchester
from ...ontologies.vocabulary import Vocabulary, decoded, local_name
from ..correspondences import Comparison, Correspondence
from ..entities import KIND_NAMES, MINTED_EXPRESSION, entities_of, iri_of, kind_of, minted_iri
from ..formats.sssom import metadata_block, prefixes_for, sssom_row
from ..formats.sssom_reading import parse_sssom, sssom_header
from ..outline import Outline
from .candidates import CandidateRow, RowKey

DECISIONS = "decisions.sssom.tsv"
JUSTIFICATION = "semapv:ManualMappingCuration"
_COLUMNS = (
    "subject_id", "subject_label", "predicate_id", "predicate_modifier", "object_id", "object_label",
    "mapping_justification",
)  # fmt: skip
_COMPARISONS = (Comparison.EQUIVALENT, Comparison.NARROWER, Comparison.BROADER)


@dataclass(frozen=True, slots=True)
class Decision:
    key: RowKey
    accepted: bool


def applied(candidates: Sequence[CandidateRow], decisions: Sequence[Decision]) -> list[CandidateRow]:
    """The candidates, with the decided ones last, in the order of their last decisions."""
    rows = {candidate.key: candidate for candidate in candidates}
    proposed, pairs = dict(rows), {(each.source, each.target) for each in candidates}
    for decision in decisions:
        rows.pop(decision.key, None)
        row = proposed.get(decision.key) or CandidateRow(*decision.key, 0.0)
        evidence = (*row.evidence, "reviewer")
        if decision.accepted:
            is_known = (row.source, row.target) in pairs
            row = replace(row, confidence=1.0, rejected=False, reason="")
            rows[row.key] = replace(row, evidence=evidence, decision="accepted" if is_known else "written")
        else:
            row = row.refused("a reviewer rejected it")
            rows[row.key] = replace(row, evidence=evidence, decision="rejected")
    return list(rows.values())


class DecisionFormat:
    """Reads and writes decisions about one teacher's outline and one learner's vocabulary."""

    def __init__(self, outline: Outline, learner: Vocabulary) -> None:
        self._learner = learner
        self._sources = {entry.iri: entry for entry in reversed(outline)}
        self._targets = set(entities_of(learner.index))
        iris = [MINTED_EXPRESSION + "typed", *self._sources, *(target.iri for target in self._targets)]
        self._prefixes = prefixes_for(iris)

    @property
    def header(self) -> str:
        return metadata_block(self._prefixes, "urn:ostend:decisions") + "\t".join(_COLUMNS) + "\n"

    def label(self, source: str) -> str:
        return next(iter(self._sources[source].labels), None) or decoded(local_name(source))

    def cells(self, key: RowKey, *, accepted: bool = True) -> dict[str, str]:
        source, comparison, target = key
        iri = iri_of(target) or minted_iri(target)
        text = self._learner.label(iri) if iri_of(target) else manchester(target, self._learner)
        cell = Correspondence(source, iri, comparison, refuted=not accepted)
        row = sssom_row(cell, JUSTIFICATION, {source.iri: self.label(source.iri), iri: text}, self._prefixes)
        return {column: row[column] for column in _COLUMNS}

    def typed(self, source: str, comparison: Comparison, text: str) -> RowKey:
        """The row that a person states by typing a Manchester expression."""
        if source not in self._sources:
            raise InputError(f"the teacher has no class or property {source}")
        entity, target = self._sources[source].entity, parse_expression(text, self._learner)
        if kind_of(target) is not type(entity):
            kind = ("an " if isinstance(entity, Role) else "a ") + KIND_NAMES[type(entity)]
            raise InputError(f"{self.label(source)} needs an expression for {kind}, not {text}")
        return entity, comparison, target

    def read(self, path: Path, known: Iterable[Expression] = ()) -> tuple[list[Decision], list[str]]:
        """The decisions, and notes on rows that do not apply. `known` expressions are recognised by their ids."""
        if (alignment := parse_sssom(read_text(path), path)) is None:
            raise _not_decisions(path)
        minted = {minted_iri(each): each for each in known if not iri_of(each)}
        decisions, skipped = [], []
        for cell in alignment.correspondences:
            if cell.comparison in _COMPARISONS and (key := self._read_cell(cell, minted, path)):
                decisions.append(Decision(key, not cell.refuted))
            else:
                skipped.append(f"{cell.source} {cell.comparison} {cell.target}")
        notes = [f"{path.name}: {note}" for note in alignment.notes]
        if skipped:
            notes.append(
                f"{path.name}: rows that are unsure, or name something that these ontologies lack, and so decide "
                f"nothing: {len(skipped):,}, such as {skipped[0]}"
            )
        return decisions, notes

    def _read_cell(self, cell: Correspondence, minted: dict[str, Expression], path: Path) -> RowKey | None:
        source, target = str(cell.source), str(cell.target)
        if source not in self._sources:
            return None
        entity = self._sources[source].entity
        if not target.startswith(MINTED_EXPRESSION):
            name = type(entity)(target)
            return (entity, cell.comparison, name) if name in self._targets else None
        # A person may have edited the label, so it wins over the id. If they have not, it need not be parsed.
        known = minted.get(target)
        if known is not None and cell.target_label in ("", inert(manchester(known, self._learner))):
            return entity, cell.comparison, known
        try:
            return self.typed(source, cell.comparison, unguarded(cell.target_label))
        except InputError as error:
            raise InputError(f"{path}, the row for {self.label(source)}: {error}") from error

    def append(self, path: Path, decisions: Sequence[Decision]) -> None:
        """Add lines in the file's own layout, and keep all that it holds."""
        lines = (read_text(path) if path.exists() else self.header).removesuffix("\n").split("\n")
        if not (header := sssom_header(lines, path)):
            raise _not_decisions(path)
        missing = [column for column in _COLUMNS if column not in header.columns]
        lines[header.place] = header.delimiter.join([lines[header.place], *missing])
        metadata, rows = "\n".join([*lines[: header.place], ""]), []
        namespaces = {prefix: iri for iri, prefix in self._prefixes.items()}
        for decision in decisions:
            cells = self.cells(decision.key, accepted=decision.accepted)
            for column in ("subject_id", "object_id"):
                # The file may come from another run, whose curie_map lacks the prefix or gives it another IRI.
                prefix, _, rest = cells[column].partition(":")
                if not re.search(rf"\s{prefix}: ['\"]*{re.escape(namespaces[prefix])}['\"\s,;]", metadata):
                    cells[column] = namespaces[prefix] + rest
            rows.append([cells.get(column) for column in header.columns + missing])
        write_atomically(path, "\n".join([*lines, table_text(rows, header.delimiter)]))


def _not_decisions(path: Path) -> InputError:
    return InputError(f"{path} is not a file of decisions: it has no SSSOM header with predicate_id")
