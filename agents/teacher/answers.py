"""The teacher's answers within one lesson."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import accumulate, chain, islice, takewhile, zip_longest

import numpy as np

from ...base.order import CommonOrder, new_share, pairs_up_to
from ...learner.questions.teaching_set import opening
from ...learner.validation.evidence import NO_ITEMS, contains
from ...ontologies.index import Ids, unpack
from ...protocols.codec import MAX_NAMES_A_PAGE, PAGE_BYTES, wire_size
from ...protocols.messages import (
    Content,
    Examples,
    LessonKind,
    MoreExamples,
    Name,
    Proposal,
    Refusal,
    Reply,
    Sample,
    SampleRequest,
    Validation,
    names_in,
)
from ..session.naming import Naming
from ..session.shared import SharedNames
from .syllabus import Lesson, Syllabus

MAX_CHOSEN_EXAMPLES = 50
CAP_REACHED = Refusal(reason="the teacher has reached its cap on labels for this peer")
MEMBERS_REACHED = Refusal(reason="the teacher names no more members of this")


def within(request: Content, labels: Mapping[Name, bool], most: int) -> Content:
    """The request, cut so that its answer leaves at most `most` members among the `labels`; or a refusal.

    A proposal must fit even if all its names are members, so that a refusal tells nothing of them.
    """
    left = most - sum(labels.values())
    if isinstance(request, Reply | MoreExamples | SampleRequest) and request.count:
        return request.model_copy(update={"count": min(request.count, left)}) if left > 0 else MEMBERS_REACHED
    return MEMBERS_REACHED if sum(name not in labels for name in names_in(request)) > max(left, 0) else request


class _Supply:
    """The names of some items, handed out in order."""

    def __init__(self, items: Iterable[int], naming: Naming) -> None:
        self._rest: Iterator[tuple[int, Name]] = ((item, name) for item in items for name in naming.names(item))
        self._ahead: list[tuple[int, Name]] = []

    def page(self, count: int) -> list[tuple[int, Name]]:
        """The next `count` names, or as many as fit in a message.

        They stay in the supply until they are dropped.
        """
        count = min(count, MAX_NAMES_A_PAGE)
        self._ahead += islice(self._rest, max(count - len(self._ahead), 0))
        sizes = accumulate(wire_size(name) for _, name in self._ahead[:count])
        return self._ahead[: len(list(takewhile(lambda size: size <= PAGE_BYTES, sizes)))]

    def peek(self, count: int) -> list[int]:
        """The items of the next `count` names, of those that the last page considered."""
        return [item for item, _ in self._ahead[:count]]

    def drop(self, count: int) -> None:
        del self._ahead[:count]


class Responder:
    """After a meeting, only the shared individuals are ever named or labelled."""

    def __init__(
        self, syllabus: Syllabus, lesson: Lesson, shared: SharedNames | None, rng: np.random.Generator
    ) -> None:
        self._syllabus, self._lesson, self._rng = syllabus, lesson, rng
        self._known, self._naming = syllabus.known, Naming(syllabus.keys, lesson.kind)
        if shared is not None:
            representatives = shared.representatives(len(syllabus.known))
            self._lesson, self._naming = lesson.as_shared(representatives), Naming(shared, lesson.kind)
            self._known = representatives == np.arange(len(representatives))
        self._shared = shared
        self._examples: _Supply | None = None
        self._sample = _Supply((), self._naming)
        self._audit: tuple[int, str] | None = None
        self._share = ""
        self._order: CommonOrder | None = None
        self._ahead = NO_ITEMS
        """In a common order, the individuals that come after the last draw."""
        self._pairs_passed = 0
        self._labelled: set[int] = set()
        """The items whose label has been stated or implied."""
        self._named: set[int] = set()
        """The members that have been given as examples."""

    def answer(self, request: Content) -> Content:
        match request:
            case Reply(count=0):
                return Examples()
            case Reply() | MoreExamples() if not len(self._lesson.members):
                return Examples(exhausted=True)  # Non-members alone would teach nothing.
            case Reply(count=count) | MoreExamples(count=count):
                return self._give_examples(count)
            case SampleRequest():
                if (request.audit, request.share) != self._audit:
                    self._shuffle(request)
                return self._draw(request.count)
            case Proposal():
                return self._validate(request)
            case _:
                raise AssertionError(f"the state table let {request.type} through")

    def _is_in_common_order(self, request: SampleRequest) -> bool:
        return bool(request.share) and self._shared is not None and self._lesson.kind != "data-property"

    def _shuffle(self, request: SampleRequest) -> None:
        self._audit, self._share, self._order = (request.audit, request.share), "", None
        members, in_pairs = self._lesson.members, self._lesson.kind == "property"
        if self._shared is not None and self._is_in_common_order(request):
            self._share, self._pairs_passed = new_share(self._rng), 0
            self._order = CommonOrder(self._shared.in_order, self._share, request.share)
            self._ahead = NO_ITEMS if in_pairs else self._order.arranged(self._shared.ids)
        shuffled = self._order.arranged(members, pairs=in_pairs) if self._order else self._rng.permutation(members)
        self._sample = _Supply(map(int, shuffled), self._naming)

    def _draw(self, count: int) -> Content:
        given = self._give(self._sample, count)
        return CAP_REACHED if given is None else self._sample_of(given, exhausted=not self._sample.page(1))

    def _sample_of(self, given: list[tuple[int, Name]], *, exhausted: bool) -> Sample:
        implied = self._pass_over(given) if given else 0
        names = tuple(name for _, name in given)
        return Sample(members=names, exhausted=exhausted, share=self._share, implied=implied)

    def _pass_over(self, given: list[tuple[int, Name]]) -> int:
        """How many labels follow from these being the next members of a common order."""
        if self._order is None or self._shared is None:
            return 0
        last, before = given[-1][0], len(self._labelled)
        if self._lesson.kind == "property":
            rank, earlier = int(self._order.ranks(np.array([last]), pairs=True)[0]), self._pairs_passed
            self._pairs_passed = pairs_up_to(rank, len(self._shared))
            return max(self._pairs_passed - earlier - len(given), 0)
        passed = self._up_to(last)
        self._ahead = self._ahead[len(passed) :]
        self._labelled.update(passed.tolist())
        return len(self._labelled) - before

    def _up_to(self, member: int) -> Ids:
        return self._ahead[: int((self._ahead == member).argmax()) + 1]

    def _in_teaching_order(self, count: int) -> Iterator[int]:
        """Members and non-members in turn: the chosen ones first, then the rest at random."""
        members, others, chosen = self._lesson.members, NO_ITEMS, (NO_ITEMS, NO_ITEMS)
        if self._lesson.kind == "class":
            candidates = np.flatnonzero(self._known)
            others = candidates[~contains(members, candidates)]
            if self._syllabus.settings.examples == "chosen" and self._syllabus.settings.method != "paper":
                first = opening(
                    self._syllabus.index, members, candidates, min(count, MAX_CHOSEN_EXAMPLES), self._rng
                )
                chosen = first.positives, first.negatives
        rest = [
            self._rng.permutation(np.setdiff1d(pool, used))
            for pool, used in zip((members, others), chosen, strict=True)
        ]
        in_turn = chain.from_iterable(chain(zip_longest(*chosen), zip_longest(*rest)))
        return (int(item) for item in in_turn if item is not None)

    def _give_examples(self, count: int) -> Content:
        self._examples = self._examples or _Supply(self._in_teaching_order(count), self._naming)
        given = self._give(self._examples, count)
        if given is None:
            return CAP_REACHED
        is_member = contains(self._lesson.members, np.array([item for item, _ in given], dtype=np.int64)).tolist()
        labelled = list(zip(given, is_member, strict=True))
        self._named.update(item for (item, _), member in labelled if member)
        return Examples(
            members=tuple(sorted(name for (_, name), member in labelled if member)),
            non_members=tuple(sorted(name for (_, name), member in labelled if not member)),
            exhausted=self._has_named_every_member(),
        )

    def _has_named_every_member(self) -> bool:
        # In the open mode a page may end among the names of one member.
        is_cut = self._examples is not None and any(item in self._named for item, _ in self._examples.page(1))
        return len(self._named) == len(self._lesson.members) and not is_cut

    def _give(self, supply: _Supply, count: int) -> list[tuple[int, Name]] | None:
        """None when the cap allows none of them."""
        page = supply.page(count)
        granted = self._grant([item for item, _ in page], self._lesson.kind)
        return self._take(supply, granted) if granted or not page else None

    def _take(self, supply: _Supply, count: int) -> list[tuple[int, Name]]:
        given = supply.page(count)
        supply.drop(count)
        self._labelled.update(item for item, _ in given)
        return given

    def _validate(self, proposal: Proposal) -> Content:
        lesson, known = self._lesson, self._known
        # About a data property the learner proposes only who has a value, and so keeps its own values to itself.
        members = np.unique(unpack(lesson.members)[0]) if lesson.kind == "data-property" else lesson.members
        guesses = dict.fromkeys(proposal.members, True) | dict.fromkeys(proposal.non_members, False)
        found = {
            name: item
            for name in guesses
            if (item := self._naming.item(name)) is not None
            and (known[item >> 32] and known[item & 0xFFFFFFFF] if lesson.kind == "property" else known[item])
        }
        items = list(found.values())
        if self._grant(items, "property" if lesson.kind == "property" else "class", whole=True) < len(items):
            return CAP_REACHED
        self._labelled.update(items)
        truths = contains(members, np.array(items, dtype=np.int64)).tolist()
        return Validation(
            wrong=tuple(name for name, truth in zip(found, truths, strict=True) if truth != guesses[name]),
            unknown=tuple(name for name in guesses if name not in found),
        )

    def _grant(self, items: list[int], kind: LessonKind, *, whole: bool = False) -> int:
        """How many of the items may be labelled, from the first on."""
        return len(items)
