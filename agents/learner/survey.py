"""A whole ontology, as the learner hears it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from ...alignments.axiom_terms import tbox_from
from ...alignments.matching.survey import TeacherSurvey
from ...alignments.outline import Outline, OutlineEntry
from ...alignments.values.told import Told
from ...learner.fits import NO_ITEMS
from ...learner.validation.evidence import Talk
from ...ontologies.index import Ids, pack
from ...ontologies.index.matrices import individuals_in
from ...protocols.messages import SurveyRequest
from ...protocols.payloads import Listing, Listings, ValueListing
from ...runs.findings import Finding
from ..session.meeting import Refused, hear_document
from ..session.shared import SharedNames


def hear_survey(shared: SharedNames, salt: str, most: int | None) -> Talk[TeacherSurvey]:
    """`most` is the longest list of members that the learner wants."""
    heard = yield SurveyRequest(most=most and min(most, 2**31))
    document = yield from hear_document(Listings, heard)
    listings: dict[str, Listing] = {}
    for listing in document.listings:  # An IRI that is both a class and a property is taken as the first.
        listings.setdefault(listing.entity.iri, listing)
    # A property with no facts, such as a plain rdf:Property, may stand for either kind.
    entries = {
        (each.entity.iri, each.entity.kind): each.entity
        for each in document.listings
        if (first := listings[each.entity.iri]) is each or not (first.subjects or first.entity.kind == "class")
        if first is each or not each.subjects
    }

    try:
        axioms = tbox_from(document.axioms)
    except (ValueError, RecursionError):
        raise Refused("the axioms of the survey are not well formed") from None

    def lists(told: str) -> dict[str, Ids]:
        return {iri: _items(each, shared) for iri, each in listings.items() if each.told == told and each.subjects}

    return TeacherSurvey(
        outline=_self_contained([OutlineEntry(**dict(entry)) for entry in entries.values()]),
        shared=np.sort(shared.ids),
        members=lists("members"),
        holders=lists("holders"),
        withheld=frozenset(iri for iri, listing in listings.items() if listing.told == "withheld"),
        salt=salt,
        axioms=axioms,
        is_cut=document.cut,
        values={each.iri: _told(each, shared) for each in document.values if each.iri in listings},
    )


def _items(listing: Listing, shared: SharedNames) -> Ids:
    kind = listing.entity.kind if listing.told == "members" else "class"
    subjects, objects = np.cumsum(listing.subjects, dtype=np.int64), np.array(listing.objects, dtype=np.int64)
    places = np.concatenate([subjects, objects]) if kind == "property" else subjects
    if len(objects) != (kind != "class") * len(subjects) or places.max() >= len(shared):
        raise Refused("a list of members does not fit the shared individuals")
    subjects = shared.in_order[subjects]
    if kind == "class":
        return np.unique(subjects)
    return np.unique(pack(subjects, shared.in_order[objects] if kind == "property" else objects))


def _told(listing: ValueListing, shared: SharedNames) -> Told:
    places = np.cumsum(listing.subjects, dtype=np.int64)
    if len(places) != len(listing.texts) or places.max(initial=-1) >= len(shared) or 0 in listing.subjects[1:]:
        raise Refused("a list of values does not fit the shared individuals")
    return Told.of(shared.in_order[places], listing.texts, listing.datatype, listing.spelling)


def _self_contained(entries: list[OutlineEntry]) -> Outline:
    """Drops references to entities that are not in the outline."""
    known = {(entry.iri, entry.kind) for entry in entries}

    def of_classes(unions: Iterable[tuple[str, ...]]) -> tuple[tuple[str, ...], ...]:
        return tuple(union for union in unions if union and all((iri, "class") in known for iri in union))

    return tuple(
        replace(
            entry,
            parents=tuple(iri for iri in entry.parents if (iri, entry.kind) in known),
            domains=of_classes(entry.domains),
            ranges=entry.ranges if entry.kind == "data-property" else of_classes(entry.ranges),
        )
        for entry in entries
    )


def survey_of_lessons(findings: Sequence[Finding], salt: str, outline: Outline) -> TeacherSurvey:
    """A survey made from single lessons, for a teacher that sent none.

    Where its list of members was incomplete, an agreed definition supplies the rest.
    """
    judged = [NO_ITEMS]
    for finding in findings:
        items = np.concatenate([finding.evidence.positives, finding.evidence.negatives])
        judged += individuals_in(items, finding.kind)
    shared, members, withheld = np.unique(np.concatenate(judged)), {}, set()
    for finding in findings:
        evidence, covered = finding.evidence, finding.covered
        if evidence.complete or finding.status == "unshared":
            members[finding.iri] = evidence.positives
        elif finding.status in ("agreed", "known"):
            ends = individuals_in(covered, finding.kind)
            covered = covered[np.all([np.isin(end, shared) for end in ends], axis=0)]
            members[finding.iri] = np.union1d(evidence.positives, np.setdiff1d(covered, evidence.negatives))
        else:
            withheld.add(finding.iri)
    outlined = {entry.iri for entry in outline}
    bare = tuple(OutlineEntry(finding.iri, finding.kind) for finding in findings if finding.iri not in outlined)
    told = {iri: items for iri, items in members.items() if len(items)}
    return TeacherSurvey(outline + bare, shared, told, withheld=frozenset(withheld), salt=salt)
