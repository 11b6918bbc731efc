"""A meeting with no common key: rounds of match keys, whose matches vote for links."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable

import numpy as np

from ...alignments.links import Keys
from ...base.tables import table_text
from ...learner.validation.evidence import Talk
from ...linking.match_keys import VALUE_ROUNDS, MatchKeys, is_iri
from ...ontologies.index import Bits
from ...ontologies.vocabulary import Vocabulary
from ...protocols.messages import Meet, Next
from ...protocols.payloads import Matches
from ...protocols.states import MAX_MEETING_ROUNDS
from .meeting import (
    PEER_REFUSED,
    OnMeeting,
    Refused,
    check_overlap,
    hear_matches,
    individuals_of,
    intersect_as_learner,
    intersect_as_teacher,
    repeats,
    say_matches,
)
from .shared import SharedNames

_VOTES_OF_AN_IRI = 100


class Ballot:
    """The matches of all rounds so far. Both sides hold the same ones, and so choose the same links."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.rounds = 0
        self.is_over = False
        self._match_keys = MatchKeys(vocabulary)
        self._keys: list[str] = []
        self._ours: list[int] = []
        self._theirs: list[int] = []
        """For each match, the first match of the peer's individual."""
        self._linked: dict[int, int] = {}
        """The number of each link, by this side's individual."""
        self._links: list[list[str]] = []
        """The keys that each link rests on."""
        self._taken: set[int] = set()

    def __len__(self) -> int:
        return len(self._links)

    @property
    def matched(self) -> int:
        """How many of this side's individuals have had any key matched."""
        return len(set(self._ours))

    def next_keys(self) -> dict[str, int]:
        return self._match_keys.of_round(self.rounds, self._linked)

    def add(self, keys: list[str], entries: dict[str, int]) -> list[tuple[int, int]]:
        """Takes in a round's matches. Returns `same` for them, by their places among those of all rounds."""
        earlier = len(self._keys)
        self._keys += keys
        self._ours += map(entries.__getitem__, keys)
        return [pair for pair in repeats(self._ours) if pair[0] >= earlier]

    def count(self, theirs: Matches) -> None:
        """Links each pair that has most of the votes of both its individuals."""
        self._theirs = individuals_of(theirs, len(self._keys), self._theirs)
        pairs: dict[tuple[int, int], list[str]] = defaultdict(list)
        for key, pair in zip(self._keys, zip(self._ours, self._theirs, strict=True), strict=True):
            if pair[0] not in self._linked and pair[1] not in self._taken:
                pairs[pair].append(key)
        votes = {pair: sum(_VOTES_OF_AN_IRI if is_iri(key) else 1 for key in keys) for pair, keys in pairs.items()}
        of_ours, of_theirs, before = Counter[int](), Counter[int](), len(self)
        for (ours, other), count in votes.items():
            of_ours[ours] += count
            of_theirs[other] += count
        for ours, other in sorted(pairs, key=lambda pair: min(pairs[pair])):
            if 2 * votes[ours, other] > max(of_ours[ours], of_theirs[other]):
                self._linked[ours] = len(self)
                self._links.append(sorted(pairs[ours, other]))
                self._taken.add(other)
        self.rounds += 1
        self.is_over = self.rounds == MAX_MEETING_ROUNDS or (self.rounds > VALUE_ROUNDS and len(self) == before)

    def shared(self) -> SharedNames:
        """A name says nothing of its keys. Other links get other names, so a restart cannot mix labels up."""
        text = "\n".join(keys[0] for keys in self._links)
        stem, digits = hashlib.sha256(text.encode(errors="replace")).hexdigest()[:8], len(str(len(self)))
        names = [f"link-{stem}-{number:0{digits}}" for number in range(len(self))]
        return SharedNames(names, np.array(list(self._linked), np.int64))

    def keys(self, shared: SharedNames) -> Keys:
        """The agreed names, with what a result should say of them."""
        made_from = defaultdict(list)
        for individual, keys in zip(self._linked, self._links, strict=True):
            for iri in self._match_keys.properties_in_all(keys):
                made_from[iri].append(individual)
        return Keys(
            zip(shared.names, shared.ids.tolist(), strict=True),
            notes=[self.note],
            guessed=True,
            made_from={iri: np.array(ids, np.int64) for iri, ids in made_from.items()},
        )

    @property
    def note(self) -> str:
        return (
            f"the result rests on {len(self):,} guessed links, from match keys, which nobody has reviewed; "
            f"unshared individuals of this side that had a key matched: {self.matched - len(self):,}"
        )

    def table(self, vocabulary: Vocabulary, side: str) -> str:
        """links.tsv, with the agreed name in the peer's column."""
        iris = (vocabulary.index.individuals[each] for each in self._linked)
        pairs = zip(iris, self.shared().names, strict=True)
        rows = (
            (*pair[:: 1 if side == "teacher" else -1], len(keys))
            for pair, keys in zip(pairs, self._links, strict=True)
        )
        return table_text([("teacher", "learner", "keys"), *rows], "\t")


def link_learner(
    meet: Meet,
    ballot: Ballot,
    known: Bits,
    seed: bytes,
    most: int | None,
    accept: Callable[[SharedNames], None],
    report: OnMeeting,
) -> Talk[SharedNames]:
    """The teacher's side. `accept` is given the shared individuals after the last round, and may raise Refused."""
    while not ballot.is_over:
        heard = yield meet
        entries = {key: individual for key, individual in ballot.next_keys().items() if known[individual]}
        matched, theirs = yield from intersect_as_teacher(heard, entries, seed, report)
        same = ballot.add(matched, entries)
        ballot.count(theirs)
        check_overlap(len(ballot), 0, most)
        if ballot.is_over:
            accept(ballot.shared())
        if not isinstance((yield from say_matches(Matches(same=same), len(ballot), ballot.matched)), Next):
            raise Refused(PEER_REFUSED)
    return ballot.shared()


def link_teacher(ballot: Ballot, seed: bytes, most: int | None, report: OnMeeting) -> Talk[SharedNames]:
    """The learner's side, after which the caller sends `next`."""
    while True:
        entries = ballot.next_keys()
        matched, ours = yield from intersect_as_learner(entries, (), seed, report)
        ours = ours.model_copy(update={"same": ballot.add(matched, entries)})
        check_overlap(ballot.matched, 0, most)
        heard = yield from say_matches(ours, len(ballot), ballot.matched)
        ballot.count((yield from hear_matches(heard, len(matched))))
        if ballot.is_over:
            return ballot.shared()
        if not isinstance((yield Next()), Meet):
            raise Refused("the teacher ended the meeting before its last round")
