"""The files in which an alignment is handed to other tools."""

import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial

from ...ontologies.index.extensions import depends_on_closed_world
from ...ontologies.model.formulas import unformatted
from ...ontologies.model.relations import Computed, Entity, Expression
from ...ontologies.notation import manchester
from ...ontologies.sparql.translation import Patterns, construct_query, select_query
from ...ontologies.vocabulary import Vocabulary, decoded, local_name
from ..correspondences import Alignment, Comparison, Correspondence
from ..entities import MINTED_EXPRESSION, iri_of, minted_iri
from ..matching.decisions import DECIDED
from .alignment_format import alignment_xml
from .edoal import entity_element
from .owl import TypedCell, alignment_turtle, evidence_text, statement
from .sssom import sssom_tsv

_KINDS = {Comparison.EQUIVALENT: "equivalent", Comparison.NARROWER: "broader", Comparison.BROADER: "narrower"}


def alignment_files(
    alignment: Alignment,
    teacher_labels: Mapping[str, str],
    learner: Vocabulary,
    *,
    counted: Collection[str] = (),
    links: Sequence[tuple[str, str]] = (),
) -> dict[str, str]:
    """The text of each file, by name. A source is the teacher's entity, and a target the learner's expression.

    `links` gives the teacher's IRI for each of the learner's individuals that goes by another there.
    """
    cells = [
        _typed(cell, learner)
        for cell in alignment.correspondences
        if cell.comparison in _KINDS and not cell.refuted
    ]
    queries = _queries([each for each in cells if not each[2].skos_only], learner, links)
    # To the formats that relate names, a property is the same one however its values are rounded or spelt.
    for place, (source, target, cell) in enumerate(cells):
        if isinstance(target, Computed):
            cells[place] = source, unformatted(target), replace(cell, target=unformatted(target))
    alignment = replace(alignment, correspondences=tuple(cell for _, _, cell in cells))
    simple = tuple(cell for _, target, cell in cells if iri_of(target))
    return {
        "alignment.ttl": alignment_turtle(cells, teacher_labels, learner, counted=counted),
        "alignment.edoal": _edoal(alignment, cells),
        "alignment.rdf": alignment_xml(replace(alignment, correspondences=simple)),
        **_sssom(alignment, cells, teacher_labels, learner),
        **queries,
    }


def _typed(cell: Correspondence, learner: Vocabulary) -> TypedCell:
    source, target = cell.source, cell.target
    if not isinstance(source, Entity) or isinstance(target, str):
        raise ValueError(f"an export needs a named source and a typed target, not {cell}")
    closed_world = cell.closed_world or depends_on_closed_world(learner.index, target)
    return source, target, replace(cell, closed_world=closed_world)


def _edoal(alignment: Alignment, cells: list[TypedCell]) -> str:
    kept = []
    for _, target, cell in cells:
        try:
            entity_element(target)
        except ValueError:
            continue
        kept.append(cell)
    text = alignment_xml(replace(alignment, correspondences=tuple(kept)), edoal=True)
    if left_out := len(cells) - len(kept):
        text += f"<!-- Correspondences left out, as EDOAL has no formulas or lengths of text: {left_out} -->\n"
    return text


def _sssom(
    alignment: Alignment, cells: list[TypedCell], teacher_labels: Mapping[str, str], learner: Vocabulary
) -> dict[str, str]:
    """SSSOM holds only names, so each expression gets one, which a companion ontology defines."""
    labels, rows = dict(teacher_labels), []
    minted: dict[str, TypedCell] = {}
    for source, target, cell in cells:
        if iri := iri_of(target):
            labels[iri] = learner.label(iri)
        else:
            iri = minted_iri(target)
            labels[iri] = manchester(target, learner)
            name = type(source)(iri)
            minted[iri] = (name, target, Correspondence(name, target, closed_world=cell.closed_world))
        rows.append(replace(cell, target=iri))
    table = sssom_tsv(
        replace(alignment, correspondences=tuple(rows)),
        justification=_justification,
        labels=labels,
        description=f"Names that start with {MINTED_EXPRESSION} are defined in expressions.ttl." if minted else "",
    )
    companion = alignment_turtle(list(minted.values()), labels, learner, evidence=False)
    return {"mappings.sssom.tsv": table, **({"expressions.ttl": companion} if minted else {})}


def _justification(cell: Correspondence) -> str:
    if "reviewer" in cell.evidence:
        return "semapv:ManualMappingCuration"
    if DECIDED.intersection(cell.evidence):
        return "semapv:MappingReview"
    alone = {"names": "LexicalMatching", "outline": "StructuralMatching", "matchers": "CompositeMatching"}
    if len(cell.evidence) > 1:
        return "semapv:CompositeMatching"
    return "semapv:" + alone.get("".join(cell.evidence), "InstanceBasedMatching")


def _queries(cells: list[TypedCell], learner: Vocabulary, links: Sequence[tuple[str, str]]) -> dict[str, str]:
    files: dict[str, str] = {}
    translations: list[tuple[str, Expression]] = []
    patterns = Patterns(learner)
    construct = partial(construct_query, vocabulary=learner, patterns=patterns)
    for number, (source, target, cell) in enumerate(cells, start=1):
        stem = f"queries/{number:03}-{_slug(source.iri)}-{_KINDS[cell.comparison]}"
        comments = [statement(f"<{source.iri}>", cell, "the expression below."), evidence_text(cell)]
        files[f"{stem}.select.sparql"] = select_query(target, learner, comments=comments, patterns=patterns)
        # Members of a broader expression need not be the teacher's, so only the others translate.
        if cell.comparison != Comparison.NARROWER:
            translations.append((source.iri, target))
            files[f"{stem}.construct.sparql"] = construct(translations[-1:], comments=comments)
    title = "Restates the learner's data in the teacher's vocabulary."
    if links:
        comments = [title, "Linked individuals get the teacher's IRIs, and the others keep their own."]
        files["translate-individuals.sparql"] = construct(translations, comments=comments, renamed=links)
    return {**files, "translate.sparql": construct(translations, comments=[title])}


def _slug(iri: str) -> str:
    """The local name in ASCII letters and digits only, since a peer chose it and it becomes part of a path."""
    plain = unicodedata.normalize("NFKD", decoded(local_name(iri))).encode("ascii", "ignore").decode()
    return "_".join(re.findall(r"[A-Za-z0-9]+", plain))[:40] or "unnamed"
