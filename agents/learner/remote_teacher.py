"""The teacher as the learner's inquiry sees it: requests become messages, and answers become evidence."""

from collections.abc import Iterable, Mapping
from itertools import islice
from typing import TypeVar

import numpy as np

from ...alignments.links import Keys
from ...learner.validation.evidence import NO_ITEMS, Evidence, OutOfBudget, Talk, contains
from ...ontologies.index import Bits, Ids, Index, unpack
from ...ontologies.index.matrices import individuals_in
from ...protocols.codec import MAX_NAMES_A_PAGE, PAGE_BYTES, wire_size
from ...protocols.messages import (
    Content,
    Examples,
    LessonKind,
    MoreExamples,
    Name,
    Offer,
    Proposal,
    Refusal,
    Reply,
    Sample,
    SampleRequest,
    Validation,
)
from ..session.ledger import Ledger, subjects
from ..session.naming import NameTable, Naming
from ..session.shared import SharedNames

A = TypeVar("A", Examples, Sample, Validation)
MAX_COUNT = 2**20


class Sharing:
    """Which of the learner's individuals the teacher has, and which it lacks.

    A meeting settles that for all of them. With no meeting, it is found out as they are named.
    """

    def __init__(self, index: Index, names: NameTable, ledger: Ledger | None) -> None:
        self.index, self.names, self.ledger = index, names, ledger
        self.unshared: Bits = np.ones(index.named_count, dtype=np.bool_)
        self.unshared[names.ids if isinstance(names, SharedNames) else names.linkable] = False
        self.shared: Bits = ~self.unshared & isinstance(names, SharedNames)


class RemoteTeacher:
    def __init__(self, offer: Offer, known: bool, sharing: Sharing, evidence: Evidence) -> None:
        self._iri = offer.iri
        self.evidence = evidence
        self._kind: LessonKind = offer.kind
        self._known = known
        self._sharing = sharing
        self._naming = Naming(sharing.names, offer.kind)
        self._opened = False
        if offer.kind == "class":
            evidence.record_unknown(np.flatnonzero(sharing.unshared))

    def recall(self, labels: Mapping[Name, bool], keys: Keys) -> None:
        """Take in labels from before a restart. Whether they were a complete list is asked afresh."""
        if self._kind == "data-property":  # A name that is no pair says only that it has some value.
            labels = {name: label for name, label in labels.items() if isinstance(name, tuple)}
        naming = Naming(keys, self._kind)  # With no meeting, they may have been given under any of its keys.
        members = _owned((name for name, label in labels.items() if label), naming)
        others = _owned((name for name, label in labels.items() if not label), naming)
        self._record(members[~self._is_unshared(members)], others[~self._is_unshared(others)], False)

    def examples(self, count: int) -> Talk[None]:
        count = min(count, self.evidence.allowance())
        request = MoreExamples(count=count) if self._opened else Reply(known=self._known, count=count)
        self._opened = True
        answer = yield from _exchange(request, Examples)
        self._record(
            _owned(answer.members, self._naming), _owned(answer.non_members, self._naming), answer.exhausted
        )

    def sample(self, audit: int, count: int) -> Talk[Ids]:
        count = min(count, self.evidence.allowance(), MAX_COUNT)
        answer = yield from _exchange(SampleRequest(audit=audit, count=count), Sample)
        drawn = _owned(answer.members, self._naming)
        self._record(drawn, NO_ITEMS, answer.exhausted)
        return drawn

    def check(self, items: Ids, covered: Ids) -> Talk[None]:
        unsettled = self._settle(items)
        if self._kind == "data-property":
            # The teacher has listed its values, so the learner asks only which of the subjects it has.
            holders = np.unique(unpack(unsettled)[0])
            yield from self._propose(holders, holders, Naming(self._sharing.names, "class"))
            self._settle(unsettled)
        else:
            yield from self._propose(unsettled, covered, self._naming)

    def _propose(self, items: Ids, covered: Ids, naming: Naming) -> Talk[None]:
        position = 0
        while position < len(items):
            page = _page(items[position : position + min(self.evidence.allowance(), MAX_NAMES_A_PAGE)], naming)
            page = self._within_cap(page)
            position += len(page)
            asked = np.array(list(page), dtype=np.int64)
            guesses = dict(zip(page, contains(covered, asked).tolist(), strict=True))
            proposal = Proposal(
                members=tuple(sorted(name for item, names in page.items() if guesses[item] for name in names)),
                non_members=tuple(
                    sorted(name for item, names in page.items() if not guesses[item] for name in names)
                ),
            )
            answer = yield from _exchange(proposal, Validation)
            unknown, wrong = set(answer.unknown), set(answer.wrong)
            strangers = np.array([unknown.issuperset(names) for names in page.values()], dtype=np.bool_)
            confirmed = (set(proposal.members) - wrong | set(proposal.non_members) & wrong) - unknown
            is_member = np.array([not confirmed.isdisjoint(names) for names in page.values()], np.bool_)
            if self._kind != "property":
                self._sharing.unshared[asked[strangers]] = True
                self._sharing.shared[asked[~strangers]] = True
            if self._kind != "data-property":
                self._record(asked[is_member & ~strangers], asked[~is_member & ~strangers], False)
                self.evidence.record_unknown(asked[strangers])

    def _within_cap(self, page: dict[int, tuple[Name, ...]]) -> dict[int, tuple[Name, ...]]:
        if (ledger := self._sharing.ledger) is None:
            return page
        kind = "property" if self._kind == "property" else "class"
        granted = ledger.grant(self._iri, subjects(self._sharing.index, kind, list(page)))
        if not granted:
            raise OutOfBudget("the learner has reached its cap on guesses for this peer")
        return dict(islice(page.items(), granted))

    def _settle(self, items: Ids) -> Ids:
        """Record the unshared items, and those that a complete list leaves out. Returns the ones to ask about."""
        items = items[self.evidence.is_open(items)]
        ends, unshared = individuals_in(items, self._kind), self._is_unshared(items)
        shared = np.all([self._sharing.shared[end] for end in ends], axis=0) & ~unshared
        implied = shared & self.evidence.complete
        self.evidence.record_unknown(items[unshared])
        self.evidence.record(negatives=items[implied], told=False)
        return items[~unshared & ~implied]

    def _record(self, positives: Ids, negatives: Ids, exhausted: bool) -> None:
        for end in individuals_in(np.concatenate([positives, negatives]), self._kind):
            self._sharing.shared[end], self._sharing.unshared[end] = True, False
        self.evidence.record(positives, negatives)
        if exhausted and not self.evidence.complete:
            self.evidence.complete = True
            if self._kind == "class":
                self.evidence.record(negatives=np.flatnonzero(self._sharing.shared), told=False)

    def _is_unshared(self, items: Ids) -> Bits:
        return np.any([self._sharing.unshared[end] for end in individuals_in(items, self._kind)], axis=0)


def _owned(names: Iterable[Name], naming: Naming) -> Ids:
    return np.array([item for item in map(naming.item, names) if item is not None], dtype=np.int64)


def _page(items: Ids, naming: Naming) -> dict[int, tuple[Name, ...]]:
    """The first items whose names fit in one message. If none does, the first item under its first name."""
    page: dict[int, tuple[Name, ...]] = {}
    size = 0
    for item in map(int, items):
        names = tuple(islice(naming.names(item), MAX_NAMES_A_PAGE))
        size += sum(map(wire_size, names))
        if size > PAGE_BYTES:
            return page or {item: names[:1]}
        page[item] = names
    return page


def _exchange(request: Content, expected: type[A]) -> Talk[A]:
    answer = yield request
    if isinstance(answer, Refusal):
        raise OutOfBudget("the teacher gives no more labels")
    assert isinstance(answer, expected)
    return answer
