"""The teacher as the learner's inquiry sees it: requests become messages, and answers become evidence."""

from collections.abc import Callable, Iterable, Mapping
from itertools import islice
from typing import TypeVar

import numpy as np

from ...alignments.links import Keys
from ...base.order import CommonOrder, new_share
from ...learner.validation.evidence import NO_ITEMS, Evidence, OutOfBudget, Talk, contains
from ...ontologies.index import Bits, Ids, Index, pack, unpack
from ...ontologies.index.matrices import individuals_in
from ...protocols.codec import MAX_NAMES_A_PAGE, PAGE_BYTES, wire_size
from ...protocols.messages import (
    ASK_INSTEAD,
    Content,
    Examples,
    LessonKind,
    MoreExamples,
    Name,
    Offer,
    Proposal,
    ProtocolVersion,
    Refusal,
    Reply,
    Sample,
    SampleRequest,
    Validation,
)
from ..session.ledger import Allowance, Ledger
from ..session.naming import NameTable, Naming
from ..session.shared import SharedNames

A = TypeVar("A", Examples, Sample, Validation)
MAX_COUNT = 2**20
MAX_QUESTIONS_UNDER_A_CAP = 25
"""A teacher refuses a whole proposal that would pass its cap, so a long one would leave labels unused."""
_GUESSES_SPENT = "the learner has reached its cap on guesses for this peer"


class _AskInstead(OutOfBudget):
    """The teacher picks no members, but still answers questions."""


class Sharing:
    """Which of the learner's individuals the teacher has, and which it lacks.

    A meeting settles that for all of them. With no meeting, it is found out as they are named.
    `ledger` caps the guesses, and `is_live` is false while a transcript is replayed.
    """

    def __init__(
        self,
        index: Index,
        names: NameTable,
        version: ProtocolVersion,
        ledger: Ledger | None,
        is_live: Callable[[], bool] = lambda: True,
    ) -> None:
        self.index, self.names = index, names
        self.can_order = isinstance(names, SharedNames) and version > 1
        """A common order needs a meeting, and the first protocol cannot ask for one."""
        self.unshared: Bits = np.ones(index.named_count, dtype=np.bool_)
        self.unshared[names.ids if isinstance(names, SharedNames) else names.linkable] = False
        self.shared: Bits = ~self.unshared & isinstance(names, SharedNames)
        self._is_live, self._was_stopped, self._allowance = is_live, False, None
        if ledger is not None:
            count = index.named_count
            in_the_open = np.where(self.unshared, -1, np.arange(count))
            representatives = names.representatives(count) if isinstance(names, SharedNames) else in_the_open
            self._allowance = Allowance(ledger, index, representatives)

    @property
    def is_capped(self) -> bool:
        return self._allowance is not None

    @property
    def is_past_cap(self) -> bool:
        """From then on, nothing that the learner says may depend on its definition or on its facts."""
        if self._allowance is None or self._was_stopped:
            return self._was_stopped
        # In a replay the ledger already holds the guesses that are still to come.
        return self._is_live() and self._allowance.ledger.spent >= self._allowance.ledger.cap

    def grant(self, lesson: str, kind: LessonKind, items: list[int]) -> int:
        """How many of the items the cap allows a guess about."""
        if self._allowance is None:
            return len(items)
        granted = 0 if self.is_past_cap else self._allowance.grant(lesson, kind, items)
        self._was_stopped = granted < len(items)
        return granted

    def may_tell_outcome(self, offer: Offer, evidence: Evidence) -> bool:
        """Agreeing with a complete list reveals a guess about every individual, so the cap must allow them all."""
        if self._allowance is None or self.is_past_cap:
            return self._allowance is None
        return not evidence.complete or self._allowance.grant_list(offer.iri, offer.kind)


class RemoteTeacher:
    """A teacher under a cap picks no members. The learner then draws with `rng`, and tries the `likely` ones."""

    def __init__(
        self,
        offer: Offer,
        known: bool,
        sharing: Sharing,
        evidence: Evidence,
        rng: np.random.Generator,
        likely: Callable[[], list[Ids]],
    ) -> None:
        self._rng, self._likely = rng, likely
        self._picks_members = True
        self._covered = NO_ITEMS
        """The members of the definition that was last checked."""
        self._audit: int | None = None
        self._shuffled = self._undrawn = NO_ITEMS
        """The order of the learner's own draws among all individuals, and what is left of it."""
        self._share = ""
        self._order: CommonOrder | None = None
        self._cuts: dict[int, tuple[CommonOrder, np.uint64]] = {}
        """For each audit, its common order and the rank up to which the teacher has named every member."""
        # Agreeing up to a cut would reveal a guess about everybody before it, which is more than a sample does.
        self.has_common_order = sharing.can_order and not sharing.is_capped and offer.kind != "data-property"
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
        """Take in labels from before a restart. If they were a complete list, the teacher must say so again."""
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
        try:
            answer = yield from _exchange(request, Examples)
        except _AskInstead:
            if not (yield from self._look_for_members(count)):
                raise
            return
        self._record(
            _owned(answer.members, self._naming), _owned(answer.non_members, self._naming), answer.exhausted
        )
        if not (answer.members or answer.exhausted):
            yield from self._look_for_members(count)

    def sample(self, audit: int, count: int) -> Talk[Ids]:
        count = min(count, self.evidence.allowance(), MAX_COUNT)
        if self._sharing.is_past_cap:
            raise OutOfBudget(_GUESSES_SPENT)
        if not self._opened:
            self._opened = True
            yield from _exchange(Reply(known=self._known, count=0), Examples)
        if audit != self._audit:
            self._audit, self._order, self._shuffled = audit, None, NO_ITEMS
            self._share = new_share(self._rng) if audit and self.has_common_order else ""
        if self._picks_members:
            try:
                answer = yield from _exchange(SampleRequest(audit=audit, count=count, share=self._share), Sample)
                drawn = _owned(answer.members, self._naming)
                self._record(drawn, NO_ITEMS, answer.exhausted)
                if self._share and answer.share and len(drawn):
                    self._cut(audit, answer.share, drawn)
                return drawn
            except _AskInstead:
                if self._kind != "class":  # Hardly any pair that is drawn at random is a member.
                    raise
                self._picks_members = False
        return (yield from self._draw(count))

    def arranged(self, items: Ids) -> Ids:
        self._settle(items)
        if self._order is not None:
            return self._order.arranged(items, pairs=self._kind == "property")
        if len(self._shuffled):
            return self._shuffled[contains(items, self._shuffled)]
        return self._rng.permutation(items)

    def _cut(self, audit: int, share: str, drawn: Ids) -> None:
        """Whatever comes before the last of these draws, and was not drawn, is not a member."""
        shared = self._sharing.names
        assert isinstance(shared, SharedNames)
        self._order = self._order or CommonOrder(shared.in_order, share, self._share)
        self._cuts[audit] = self._order, self._order.ranks(drawn, pairs=self._kind == "property").max()
        if self._kind == "class":  # Pairs are too many, so they are settled when they come up.
            self._settle(shared.ids)

    def _draw(self, count: int) -> Talk[Ids]:
        """The members among individuals that are drawn uniformly are a uniform sample of the teacher's members."""
        if not len(self._shuffled):
            self._shuffled = self._undrawn = self._rng.permutation(np.flatnonzero(~self._sharing.unshared))
        drawn, self._undrawn = np.split(self._undrawn, [min(count, MAX_QUESTIONS_UNDER_A_CAP)])
        yield from self.check(drawn, self._covered)
        self._record(NO_ITEMS, NO_ITEMS, not len(self._undrawn))
        return drawn[contains(self.evidence.positives, drawn)]

    def _look_for_members(self, count: int) -> Talk[bool]:
        """Ask about members of the learner's own names. Returns whether there was any to ask about.

        The name of rank r gets a share of the questions that falls as 1/r.
        """
        if self._kind == "data-property" or self._sharing.is_past_cap:
            return False
        count, groups = min(count, MAX_QUESTIONS_UNDER_A_CAP), self._likely()[:MAX_QUESTIONS_UNDER_A_CAP]
        if self._kind == "property":
            groups = [each for pairs in groups for each in (pairs, pack(*unpack(pairs)[::-1]))]
        turns = []
        for rank, items in enumerate(groups, start=1):
            items = items[np.all([end < self._sharing.index.named_count for end in self._ends(items)], axis=0)]
            items = items[~self._is_unshared(items)]
            unasked = self._rng.permutation(items[self.evidence.is_open(items)])
            # Each member of this class or property that proved to be a non-member of the teacher's moves its other
            # members further back in the queue.
            misses = int(contains(self.evidence.negatives, items).sum())
            turns += [(rank * turn, item) for turn, item in enumerate(unasked[:count].tolist(), start=misses + 1)]
        chosen = list(dict.fromkeys(item for _, item in sorted(turns)))[:count]
        yield from self.check(np.array(chosen, dtype=np.int64), NO_ITEMS)
        return bool(chosen)

    def check(self, items: Ids, covered: Ids) -> Talk[None]:
        self._covered = covered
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
        granted = self._sharing.grant(self._iri, "property" if self._kind == "property" else "class", list(page))
        if not granted:
            raise OutOfBudget(_GUESSES_SPENT)
        return dict(islice(page.items(), granted))

    def _settle(self, items: Ids) -> Ids:
        """Record the unshared items, and those that a complete list or a cut leaves out. Returns the others."""
        items = items[self.evidence.is_open(items)]
        ends, unshared = self._ends(items), self._is_unshared(items)
        shared = np.all([self._sharing.shared[end] for end in ends], axis=0) & ~unshared
        implied = np.full(len(items), self.evidence.complete)
        for order, rank in self._cuts.values():
            implied |= order.ranks(items, pairs=self._kind == "property") <= rank
        implied &= shared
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

    def _ends(self, items: Ids) -> tuple[Ids, ...]:
        return individuals_in(items, self._kind)

    def _is_unshared(self, items: Ids) -> Bits:
        return np.any([self._sharing.unshared[end] for end in self._ends(items)], axis=0)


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
        raise (_AskInstead if answer.reason == ASK_INSTEAD else OutOfBudget)("the teacher gives no more labels")
    assert isinstance(answer, expected)
    return answer
