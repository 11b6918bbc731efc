"""A message in plain words."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

from ...base.wording import printable
from ...ontologies.vocabulary import decoded, local_name
from ...protocols import messages as wire
from ...protocols.codec import MAX_BODY_BYTES
from ...protocols.messages import Name, Names, Offer, names_in
from ...protocols.payloads import Listing
from ...runs.memory import name_of
from ..terminal import counted, effort_text, some_of

Tone = Literal["member", "non-member", "wrong", "unknown", "right"]
KINDS = {"class": "class", "property": "property", "data-property": "data property"}
NAMES_SHOWN = 6
_MORE_THAN_FITS = MAX_BODY_BYTES // 4
_OUTCOMES = {
    "agreed": "We agree",
    "known": "It is what I already had under that name",
    "budget": "I must stop, as a budget has run out",
    "approximate": "I can come close to it, but no closer",
    "stalled": "I give up, as more labels no longer help",
    "inexpressible": "My vocabulary cannot express it",
    "unshared": "I have none of its members",
    "surveyed": "I have heard it all",
}


@dataclass(frozen=True, slots=True)
class NameGroup:
    heading: str
    tone: Tone
    names: Names


@dataclass(frozen=True, slots=True)
class Speech:
    sentence: str
    groups: tuple[NameGroup, ...] = ()
    """The individuals that it is about."""


def title_of(iri: str, titles: Mapping[str, str]) -> str:
    """An expression or a query is taught under a minted IRI, whose title only its teacher knows."""
    unnamed = name_of(iri) or ("an unnamed lesson" if iri.startswith("urn:ostend:") else iri)
    return printable(titles.get(iri, unnamed))


def short_name(name: Name, link: str = "iri") -> str:
    """The start of a hashed key, or else the local name."""
    if isinstance(name, tuple):
        return " → ".join(short_name(key, link) for key in name)
    return printable(name[:8] if link == "key" else name if link == "local-name" else decoded(local_name(name)))


def full_name(name: Name) -> str:
    return printable(name if isinstance(name, str) else " → ".join(name))


def names_text(names: Names, link: str = "iri", *, full: bool) -> str:
    shown = list(map(full_name, names)) if full else [short_name(name, link) for name in names[:NAMES_SHOWN]]
    return some_of(shown, len(names))


def listing_text(listing: Listing) -> str:
    """What the teacher told of one entity, apart from its members' names."""
    entity, count = listing.entity, len(listing.subjects)

    def named(iris: Iterable[str], joint: str = ", ") -> str:
        return joint.join(title_of(iri, {}) for iri in iris)

    noun = (
        "holder" if listing.told == "holders" else {"class": "member", "property": "pair"}.get(entity.kind, "value")
    )
    parts = [
        "its members are withheld" if listing.told == "withheld" else counted(count, f"shared {noun}"),
        listing.partial and "a sample",
        entity.labels and f"labelled {printable(', '.join(entity.labels))}",
        entity.parents and f"under {named(entity.parents)}",
        *(f"from {named(union, ' or ')}" for union in entity.domains),
        *(f"to {named(union, ' or ')}" for union in entity.ranges),
    ]
    return "; ".join(part for part in parts if part)


def speech_of(message: wire.Message, previous: wire.Message | None, titles: Mapping[str, str]) -> Speech:
    """`previous` is the message that this one answers."""
    groups = tuple(group for group in _groups(message.content, previous and previous.content) if group.names)
    return Speech(_sentence(message.content, len(names_in(message.content)), titles), groups)


def labelled(members: Names, non_members: Names) -> tuple[NameGroup, ...]:
    return NameGroup("members", "member", members), NameGroup("non-members", "non-member", non_members)


def _sentence(content: wire.Content, size: int, titles: Mapping[str, str]) -> str:
    match content:
        case Offer() if content.iri.startswith("urn:ostend:") and not name_of(content.iri):
            return f"I have an unnamed {KINDS[content.kind]} to teach."
        case Offer():
            return f"Do you know the {KINDS[content.kind]} {title_of(content.iri, titles)}?"
        case wire.Reply(known=known, count=0):
            return "Yes." if known else "No."
        case wire.Reply(known=known, count=count):
            return f"{'I have that name' if known else 'No'}. Send me {counted(count, 'example')}."
        case wire.Examples() | wire.Sample() if not size:
            return "I have no members left to name."
        case wire.Examples(exhausted=exhausted):
            return (
                f"Here {'is' if size == 1 else 'are'} {counted(size, 'example')}."
                + exhausted * " That is every member."
            )
        case wire.MoreExamples(count=count):
            return f"I have too few of those members. Send me {count:,} more."
        case wire.SampleRequest(count=count) if count >= _MORE_THAN_FITS:
            return "Name as many of your members as fit in a message."
        case wire.SampleRequest(count=count, share=share):
            return f"Draw up to {count:,} of your members {'in our common order' if share else 'at random'}."
        case wire.Sample(exhausted=exhausted, implied=implied):
            passed = f", and passed over {counted(implied, 'non-member')}" if implied else ""
            return f"I drew {counted(size, 'member')}{passed}." + exhausted * " None are left."
        case wire.Proposal():
            return f"Check {counted(size, 'guess', 'guesses')} of mine."
        case wire.Validation(wrong=wrong, unknown=unknown):
            verdict = "None is wrong" if unknown else "All right"
            if wrong:
                verdict = f"{len(wrong):,} {'is' if len(wrong) == 1 else 'are'} wrong"
            return verdict + (f"; I do not have {len(unknown):,} of them." if unknown else ".")
        case wire.Outcome(status=status, labels=labels, rounds=0) if status == "surveyed":
            return f"{_OUTCOMES[status]} ({counted(labels, 'label')})."
        case wire.Outcome(status=status, labels=labels, rounds=rounds):
            return f"{_OUTCOMES[status]} ({effort_text(labels, rounds)})."
        case wire.Refusal(reason=reason) | wire.NotUnderstood(reason=reason) | wire.Cancel(reason=reason):
            return f"I refuse: {printable(reason)}"
        case wire.Meet(link="auto"):
            return "Let us compare a round of match keys, without showing any."
        case wire.Meet():
            return "Let us find out which individuals we both have, without naming any."
        case wire.Blinded(total=total):
            return f"Here are my {counted(total, 'key')}, blinded."
        case wire.Evaluated(total=total):
            return f"Here they are, blinded again, with tags for my {counted(total, 'key')}."
        case wire.Shared(count=count):
            return f"We have {counted(count, 'individual')} in common."
        case wire.Next():
            return "Go on."
        case wire.OfferAll():
            return "I have a whole ontology to offer."
        case wire.SurveyRequest(count=count) if count:
            return f"Outline it, and name the first {count:,} members of each word in our common order."
        case wire.MoreMembers(entities=entities, count=count):
            return (
                f"I am in doubt about {counted(len(entities), 'word')}. Name the first {count:,} members of each."
            )
        case wire.Rows(rows=rows):
            return f"Here is the alignment, with {counted(rows, 'row')}."
        case wire.SurveyRequest(most=most):
            return "Outline it, and list the members." + (
                f" Leave out lists of more than {most:,}." if most else ""
            )
        case wire.Survey(entities=entities, labels=labels):
            return (
                f"Here is an outline of {counted(entities, 'entity', 'entities')}, with {counted(labels, 'label')}."
            )
        case wire.Restart():
            return "Let us start again, and keep every label."
        case wire.Done():
            return "We are done."


def _groups(content: wire.Content, previous: wire.Content | None) -> tuple[NameGroup, ...]:
    match content, previous:
        case wire.Examples() | wire.Proposal() as given, _:
            return labelled(given.members, given.non_members)
        case wire.Sample(members=members), _:
            return labelled(members, ())
        case wire.Validation() as validation, wire.Proposal() as proposal:
            wrong, named = set(validation.wrong), set(names_in(validation))
            return (
                NameGroup(
                    "in fact members", "wrong", tuple(name for name in proposal.non_members if name in wrong)
                ),
                NameGroup(
                    "in fact non-members", "wrong", tuple(name for name in proposal.members if name in wrong)
                ),
                NameGroup("unknown", "unknown", validation.unknown),
                NameGroup("right", "right", tuple(name for name in names_in(proposal) if name not in named)),
            )
        case _:
            return ()
