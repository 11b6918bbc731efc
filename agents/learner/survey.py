"""A whole ontology, as the learner hears it."""

from collections.abc import Callable, Sequence

import numpy as np

from ...alignments.axiom_terms import tbox_from
from ...alignments.matching.samples import FIRST_MEMBERS, GROWTH, Samples
from ...alignments.matching.survey import TeacherSurvey
from ...alignments.outline import Outline, OutlineEntry, self_contained
from ...alignments.values.told import Told
from ...learner.fits import NO_ITEMS
from ...learner.validation.evidence import Talk
from ...ontologies.index import Ids, pack
from ...ontologies.index.matrices import individuals_in
from ...protocols.messages import MAX_ENTITIES_A_REQUEST, MoreMembers, OfferAll, SurveyRequest
from ...protocols.payloads import Listing, Listings, ValueListing
from ...runs.findings import Finding
from ..session.meeting import Refused, hear_document
from ..session.shared import SharedNames

InDoubt = Callable[[TeacherSurvey], list[str]]


def hear_survey(
    offer: OfferAll, shared: SharedNames, most: int | None, share: str, in_doubt: InDoubt | None
) -> Talk[TeacherSurvey]:
    """`most` is how many members of one entity the learner wants.

    Of a teacher that gives samples it asks for small ones, and then for more of those that are `in_doubt`. With no
    such function it asks for all that it can get at once.
    """
    limit = min(offer.members, most or offer.members)
    count = min(FIRST_MEMBERS, limit) if in_doubt else limit
    request = SurveyRequest(count=count, share=share) if limit else SurveyRequest(most=most and min(most, 2**31))
    document = yield from hear_document(Listings, (yield request))
    survey = _survey(document, shared, offer.salt, share)
    places = {listing.entity.iri: at for at, listing in reversed(list(enumerate(document.listings)))}
    while in_doubt and count < limit and (doubted := sorted(places[iri] for iri in in_doubt(survey))):
        count = min(GROWTH * count, limit)
        for at in range(0, len(doubted), MAX_ENTITIES_A_REQUEST):
            heard = yield MoreMembers(entities=tuple(doubted[at : at + MAX_ENTITIES_A_REQUEST]), count=count)
            document = _with_more(document, (yield from hear_document(Listings, heard)))
        survey = _survey(document, shared, offer.salt, share)
    return survey


def _with_more(document: Listings, more: Listings) -> Listings:
    longer = {(each.entity.iri, each.entity.kind): each for each in more.listings}
    listings = [
        longer.get((each.entity.iri, each.entity.kind), each).model_copy(update={"entity": each.entity})
        for each in document.listings
    ]
    values = {each.iri: each for each in (*document.values, *more.values)}
    return document.model_copy(update={"listings": listings, "values": [*values.values()], "cut": more.cut})


def _survey(document: Listings, shared: SharedNames, salt: str, share: str) -> TeacherSurvey:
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
    partial = frozenset(
        iri for iri, each in listings.items() if each.partial and each.subjects and each.told != "withheld"
    )
    try:
        axioms = tbox_from(document.axioms)
    except (ValueError, RecursionError):
        raise Refused("the axioms of the survey are not well formed") from None

    def lists(told: str) -> dict[str, Ids]:
        return {iri: _items(each, shared) for iri, each in listings.items() if each.told == told and each.subjects}

    return TeacherSurvey(
        outline=self_contained([OutlineEntry(**dict(entry)) for entry in entries.values()]),
        shared=np.sort(shared.ids),
        members=lists("members"),
        holders=lists("holders"),
        withheld=frozenset(iri for iri, listing in listings.items() if listing.told == "withheld"),
        salt=salt,
        axioms=axioms,
        samples=Samples(partial, (document.share, share), shared.in_order) if partial else None,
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
