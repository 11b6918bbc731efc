"""The links that were found, each with its reasons."""

from collections.abc import Iterable

import numpy as np
from scipy.special import expit, logit

from ..base.collector import without_garbage_collection
from ..base.records import Count, Record, Share
from ..base.tables import inert, table_text
from ..ontologies.index import Ids, unpack
from ..ontologies.vocabulary import Vocabulary
from .arrays import among, is_best, ranks
from .causes import FEW, cause_of_few_links
from .comparisons import record
from .linker import Linker
from .reasons import Reasons

SURE = 0.6
"""The confidence that a link needs. Either of two partners that fit equally well has at most 0.5."""
_DOUBTFUL = 0.1
_LIKELIEST = 10


class FoundLink(Record):
    teacher: str
    learner: str
    confidence: Share
    reasons: list[str]
    made_from: list[str]
    """The properties of either side without which it would be more likely wrong than right."""
    confirmed: bool = False
    """Whether it was given as a known link, or a judge said yes."""


class PropertyPair(Record):
    teacher: str
    learner: str
    links: Count
    """For how many links it is a reason."""


class Linking(Record):
    teacher_individuals: Count
    learner_individuals: Count
    properties: list[PropertyPair]
    links: list[FoundLink]
    doubtful: list[FoundLink]
    """Pairs that might be links, and are not taken as such. With few links, the likeliest pairs are among them."""
    cause: str | None = None
    """If there are few links or none: why, and what to try."""


def link_table(links: Iterable[FoundLink], answer: str = "") -> str:
    """The text of links.tsv. `answer` fills the column `match`, in which a reviewer writes yes or no."""
    header = "teacher", "learner", "confidence", "match", "made_from", "reasons"
    rows = (
        (
            link.teacher,
            link.learner,
            link.confidence,
            "yes" if link.confirmed else answer,
            " ".join(link.made_from),
            inert("; ".join(link.reasons)),
        )
        for link in links
    )
    return table_text([header, *rows], "\t")


def find_links(teacher: Vocabulary, learner: Vocabulary, seed: int = 0) -> Linking:
    """With the default settings."""
    linker = Linker(teacher, learner, seed)
    linker.run()
    return linking_of(linker)


@without_garbage_collection()
def linking_of(linker: Linker) -> Linking:
    sizes = [side.size for side in linker.sides.profiles]
    properties, links, doubtful = _weighed(linker)
    few = len(links) < max(FEW * min(sizes), min(3, *sizes))
    return Linking(
        teacher_individuals=sizes[0],
        learner_individuals=sizes[1],
        properties=properties,
        links=links,
        doubtful=doubtful + (_likeliest(linker, links + doubtful) if few else []),
        cause=cause_of_few_links(linker) if few else None,
    )


def _weighed(linker: Linker) -> tuple[list[PropertyPair], list[FoundLink], list[FoundLink]]:
    if (found := linker.weighing) is None:
        return [], [], []
    ours, theirs = unpack(found.pairs)
    linked = found.log_odds > logit(SURE)
    open_ = ~(np.isin(ours, ours[linked]) & np.isin(theirs, theirs[linked]))
    near = (ranks(ours, found.log_odds) < 2) | is_best(theirs, found.log_odds)
    wanted = np.flatnonzero(linked | (open_ & near & (found.log_odds > logit(_DOUBTFUL))))
    reasons, pairs = Reasons(linker, found, wanted, linked[wanted]), found.pairs[wanted]
    columns = (
        expit(found.log_odds[wanted]).round(4),
        among(pairs, linker.same_iri),
        among(pairs, linker.settled(True)),
    )
    rows = [
        FoundLink(
            teacher=teacher,
            learner=learner,
            confidence=confidence,
            reasons=["the same IRI"] if same_iri else ["confirmed"] * known + texts or ["a little alike in all"],
            made_from=[] if known else needs,
            confirmed=known and not same_iri,
        )
        for (teacher, learner), texts, needs, confidence, same_iri, known in zip(
            _iris(linker, pairs),
            reasons.texts(),
            reasons.needs(),
            *(each.tolist() for each in columns),
            strict=True,
        )
    ]
    return (
        [PropertyPair(teacher=t, learner=u, links=count) for (t, u), count in reasons.uses.most_common() if count],
        [rows[at] for at in np.flatnonzero(linked[wanted]).tolist()],
        sorted((rows[at] for at in np.flatnonzero(~linked[wanted]).tolist()), key=lambda row: -row.confidence),
    )


def _likeliest(linker: Linker, listed: list[FoundLink]) -> list[FoundLink]:
    """The pairs that are most clearly alike. The model gives them no chance to speak of."""
    clear = linker.candidates.clear
    pairs = clear[~among(clear, linker.settled(False))][: _LIKELIEST + len(listed)]
    taken = {(link.teacher, link.learner) for link in listed}
    return [
        FoundLink(teacher=t, learner=u, confidence=0, reasons=[f"all values: {cosine:.0%} alike"], made_from=[])
        for (t, u), cosine in zip(_iris(linker, pairs), record(linker.sides, *unpack(pairs)).tolist(), strict=True)
        if (t, u) not in taken
    ][:_LIKELIEST]


def _iris(linker: Linker, pairs: Ids) -> list[tuple[str, str]]:
    ours, theirs = (each.index.individuals for each in linker.vocabularies)
    return [(ours[i], theirs[j]) for i, j in np.transpose(unpack(pairs)).tolist()]
