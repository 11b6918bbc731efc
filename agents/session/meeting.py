"""The meeting, which leaves both sides knowing the individuals that they share, each under one name."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np

from ...alignments.links import Keys, Link
from ...base.options import option
from ...learner.validation.evidence import Talk
from ...ontologies.vocabulary import decoded
from ...protocols.errors import PeerFault
from ...protocols.messages import TAG_BYTES, Blinded, Content, Evaluated, Frozen, LinkMode, Meet, Next, Page, Shared
from ...protocols.payloads import MAX_DOCUMENT_BYTES, D, Matches, assembled, paged
from ..settings import Settings
from .shared import SharedNames, name_places

OnMeeting = Callable[[int, int, int | None], None]
"""Is given the keys done, their total, and at the end the number of shared individuals."""

KEYS_A_PAGE = 320
"""A sealed page then fits ejabberd's burst of 20 KB, so each side's allowance refills while the other speaks."""

_WHOLE_IRI = re.compile(r"\w+://|urn:|mailto:|tag:")
_SEPARATOR = re.compile("[#/:]")


class Refused(Exception):
    """The conversation cannot go on. The message is the reason that this side gives."""


PEER_REFUSED = "the peer has refused"


def allows_open(settings: Settings) -> bool:
    """The 2006 method has no meeting, but a bound on the overlap needs one."""
    is_bounded = bool(settings.least_shared) or settings.most_shared is not None
    return settings.open_names or (settings.method == "paper" and not is_bounded)


def check_overlap(count: int, least: int, most: int | None) -> None:
    if count < least:
        raise Refused(
            f"only {count:,} individuals are shared, and it wants at least {least:,} ({option('least_shared')})"
            if count
            else f"the two ontologies share no individuals, or name them differently (see {option('link')})"
        )
    if most is not None and count > most:
        raise Refused(f"{count:,} individuals are shared, and it allows at most {most:,} ({option('most_shared')})")


def meet_learner(
    meet: Meet, entries: dict[str, int], seed: bytes, accept: Callable[[SharedNames], None], report: OnMeeting
) -> Talk[SharedNames]:
    """The teacher's side. `accept` is given the shared individuals, and may raise Refused."""
    heard = yield meet
    entries = _with_endings(entries, heard.endings) if isinstance(heard, Blinded) else entries
    matched, theirs = yield from intersect_as_teacher(heard, entries, seed, report)
    ids = [entries[key] for key in matched]
    shared = _agreed(matched, ids, theirs, meet.link)
    accept(shared)
    heard = yield from say_matches(Matches(same=repeats(ids)), len(shared))
    if not isinstance(heard, Next):
        raise Refused(PEER_REFUSED)
    return shared


def meet_teacher(
    own: Keys, link: Link, seed: bytes, accept: Callable[[int], None], report: OnMeeting
) -> Talk[SharedNames]:
    """The learner's side of the meeting, after which the caller sends `next`.

    It tells the teacher which keys match only if their number is within its bounds.
    """
    entries, endings = _as_endings(own) if link.is_table else (dict(own.entries()), ())
    matched, ours = yield from intersect_as_learner(entries, endings, seed, report)
    ids = [entries[key] for key in matched]
    accept(count := len(set(ids)))
    heard = yield from say_matches(ours.model_copy(update={"same": repeats(ids)}), count)
    shared = _agreed(matched, ids, (yield from hear_matches(heard, len(matched))), link.on_wire)
    accept(len(shared))
    return shared


def intersect_as_teacher(
    heard: Content, own: Iterable[str], seed: bytes, report: OnMeeting
) -> Talk[tuple[list[str], Matches]]:
    """From the answer to `meet` on. Gives the keys that both have, and what the learner said of them."""
    from ...protocols.intersection import Secret, proof

    if not isinstance(heard, Blinded):
        raise Refused(PEER_REFUSED)
    secret = Secret(seed)
    keys, done = secret.shuffled(own), 0
    tags = _ahead(secret.own_tags, keys)
    while isinstance(heard, Blinded):
        total = max(len(keys), heard.total)
        report(min(done := done + KEYS_A_PAGE, total), total, None)
        heard = yield Evaluated(total=len(keys), points=secret.evaluated(heard.points), tags=next(tags, ""))
    theirs = yield from hear_matches(heard, len(keys))
    positions = np.cumsum(theirs.positions, dtype=np.int64)
    matched = [keys[position] for position in positions.tolist() if position < len(keys)]
    if len(set(matched)) != len(positions) or theirs.proof != proof(matched):
        raise Refused("the learner did not prove that it has the individuals that it claims")
    return matched, theirs


def intersect_as_learner(
    own: Iterable[str], endings: tuple[int, ...], seed: bytes, report: OnMeeting
) -> Talk[tuple[list[str], Matches]]:
    """Gives the keys that both have, and the matches that would tell the teacher so, as yet without `same`."""
    from ...protocols.intersection import Secret, proof, split

    secret = Secret(seed)
    keys = secret.shuffled(own)
    points = _ahead(secret.blinded, keys)
    own_tags: dict[bytes, str] = {}
    their_tags: list[str] = []
    done, told, total = 0, 0, 1
    while done < len(keys) or told < total:
        heard = yield Blinded(total=len(keys), endings=endings, points=next(points, ""))
        assert isinstance(heard, Evaluated)
        page, total = keys[done : done + KEYS_A_PAGE], heard.total
        own_tags.update(zip(secret.unblinded_tags(page, heard.points), page, strict=True))
        their_tags.append(heard.tags)
        done, told = done + len(page), told + heard.key_count
        report(max(done, told), max(len(keys), total), None)
    tags = (tag for page in their_tags for tag in split(page, TAG_BYTES))
    found = {position: key for position, tag in enumerate(tags) if (key := own_tags.pop(tag, None))}
    matched, gaps = list(found.values()), np.diff(np.array(list(found), dtype=np.int64), prepend=0).tolist()
    return matched, Matches(positions=gaps, proof=proof(matched))


def say_matches(matches: Matches, count: int, matched: int = 0) -> Talk[Content]:
    return say_document(matches, partial(Shared, count=count, matched=matched))


def say_document(document: Frozen, page: Callable[..., Page]) -> Talk[Content]:
    """Gives the answer to the last page."""
    *others, last = paged(document)
    for data in others:
        yield page(data=data, more=True)
    return (yield page(data=last))


def hear_matches(heard: Content, keys: int) -> Talk[Matches]:
    """Of so many keys at most. Without that limit, a single compressed message could fill the memory."""
    return hear_document(Matches, heard, min(1000 + 64 * keys, MAX_DOCUMENT_BYTES))


def hear_document(kind: type[D], heard: Content, limit: int = MAX_DOCUMENT_BYTES) -> Talk[D]:
    """`heard` is its first page."""
    pages = []
    while isinstance(heard, Page):
        pages.append(heard.data)
        if not heard.more:
            try:
                return assembled(kind, pages, limit)
            except PeerFault as fault:
                raise Refused(str(fault)) from None
        heard = yield Next()
    raise Refused(PEER_REFUSED)


def repeats(ids: Sequence[int]) -> list[tuple[int, int]]:
    """For each repeat of an id, its position and that of the id's first occurrence. [5, 7, 5] gives [(2, 0)]."""
    first: dict[int, int] = {}
    return [(at, earlier) for at, each in enumerate(ids) if (earlier := first.setdefault(each, at)) != at]


def individuals_of(theirs: Matches, count: int, earlier: Sequence[int] = ()) -> list[int]:
    """For each of `count` matches, the first match of the peer's individual. `earlier` is that of other rounds."""
    ids = [*earlier, *range(len(earlier), count)]
    for key, first in theirs.same:
        if not max(first + 1, len(earlier)) <= key < count:
            raise Refused("`same` must pair a match with an earlier one")
        ids[key] = ids[first]
    return ids


def _agreed(matched: list[str], ids: list[int], theirs: Matches, link: LinkMode) -> SharedNames:
    ours, others = (np.array(each, np.int64) for each in (ids, individuals_of(theirs, len(matched))))
    return SharedNames(matched, ours, name_places(matched, ours, others, link))


def _as_endings(own: Keys) -> tuple[dict[str, int], tuple[int, ...]]:
    """A table of links may give only the end of an IRI. The teacher is told how many parts such names have."""
    short = {key: decoded(re.sub(r"^[\w.-]*:", "", key)) for key, _ in own.entries() if not _WHOLE_IRI.match(key)}
    parts = {len(_SEPARATOR.findall(name)) + 1 for name in short.values()}
    keys = Keys((short.get(key, key), individual) for key, individual in own.entries())
    return dict(keys.entries()), tuple(sorted(count for count in parts if count <= 8))


def _with_endings(entries: dict[str, int], endings: Sequence[int]) -> dict[str, int]:
    """Each IRI also under its last parts, for each number of parts that the learner's table uses."""
    if not endings:
        return entries

    def spellings(iri: str) -> Iterator[str]:
        yield iri
        iri = decoded(iri)
        starts = [separator.end() for separator in _SEPARATOR.finditer(iri)]
        yield from (iri[starts[-parts] :] for parts in endings if parts <= len(starts))

    return dict(Keys((key, each) for iri, each in entries.items() for key in spellings(iri)).entries())


def _ahead(work: Callable[[list[str]], str], keys: list[str]) -> Iterator[str]:
    """The work on each page of keys, done one page ahead, during the peer's turn. libsodium releases the GIL."""
    with ThreadPoolExecutor(1) as thread:
        following = thread.submit(work, keys[:KEYS_A_PAGE])
        for at in range(KEYS_A_PAGE, len(keys) + KEYS_A_PAGE, KEYS_A_PAGE):
            current, following = following, thread.submit(work, keys[at : at + KEYS_A_PAGE])
            yield current.result()
