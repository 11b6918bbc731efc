"""What a judge is shown of a row: both sides' labels, definitions and parents, and the members for and against."""

from collections.abc import Callable, Iterator, Sequence

from ..alignments.outline import OutlineEntry
from ..base.wording import excerpt, printable
from .alignment_schema import AlignmentRow, Case, Term

STANDINGS = {
    "equivalent": "the same as",
    "narrower": "narrower than",
    "broader": "broader than",
    "overlapping": "overlaps",
}
CASES_SHOWN = 5
_LABELS, _PARENTS, _DEFINITION_LENGTH = 6, 6, 400


def term_of(entry: OutlineEntry, label: Callable[[str], str]) -> Term:
    names = [text for text, _, scope in entry.names if scope in ("label", "exact")] or entry.labels

    def unions(ends: Sequence[Sequence[str]], usual: Sequence[str]) -> list[str]:
        return [" or ".join(map(label, union[:_PARENTS])) for union in (*ends, usual) if union]

    return Term(
        labels=list(dict.fromkeys(names))[:_LABELS] or [label(entry.iri)],
        definition=excerpt(" ".join("".join(entry.definitions[:1]).split()), _DEFINITION_LENGTH),
        parents=[label(iri) for iri in (entry.parents + entry.broader)[:_PARENTS]],
        domains=unions(entry.domains, entry.usual_domains),
        ranges=unions(entry.ranges, entry.usual_ranges),
    )


def term_facts(row: AlignmentRow) -> Iterator[tuple[str, str]]:
    """Headings and texts, some of them empty. An expression has no term."""
    for side, term in (("teacher's", row.source_term), ("learner's", row.target_term)):
        if term:
            yield side, "; ".join(term.labels)
            yield "  means", term.definition
            yield "  under", "; ".join(term.parents)
            yield "  from", "; ".join(term.domains)
            yield "  to", "; ".join(term.ranges)


def member_facts(row: AlignmentRow) -> Iterator[tuple[str, str]]:
    yield "in both", _cases(row.examples, row.support)
    yield "teacher's only", _cases(row.teacher_only, row.teacher_only_count)
    yield "learner's only", _cases(row.learner_only, row.learner_only_count)


def card(row: AlignmentRow) -> str:
    """It leaves out the confidence, which would sway a judge."""
    question = f"Is the teacher's {row.source_label} {STANDINGS[row.relation]} the learner's {row.definition}?"
    facts = [f"  {heading}: {text}" for heading, text in (*term_facts(row), *member_facts(row)) if text]
    return "\n".join(printable(" ".join(line.splitlines())) for line in (question, *facts))


def _cases(cases: Sequence[Case], count: int) -> str:
    shown = [case.label or case.iri for case in cases[:CASES_SHOWN]]
    return "; ".join(shown) + f" and {count - len(shown):,} more" * (0 < len(shown) < count)
