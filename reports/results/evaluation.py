"""The readable form of an evaluation."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from rich.console import Console

from ...alignments.evaluation_schema import (
    CheckedCell,
    Coherence,
    Evaluation,
    InstanceChecks,
    NewSubsumption,
    ReferenceScore,
    StatedCell,
    ViolatingEntity,
)
from ..terminal import brief, console, counted, plain, print_closing

SHOWN = 10


def show_evaluation(document: Mapping[str, Any], out: Path | None = None) -> None:
    screen, result = console(), Evaluation.read(document, Path(out or "", "result.json"))
    screen.print(plain(counted(result.correspondences, "correspondence"), "bold"))
    if result.reference:
        _show_reference(screen, result.reference)
    if result.instances and result.instances.shared:
        _show_instances(screen, result.instances)
    if coherence := result.coherence:
        _show_coherence(screen, coherence)
    print_closing(screen, result.notes, out)


def _show_reference(screen: Console, scored: ReferenceScore) -> None:
    screen.print()
    screen.print(plain("Against the reference", "bold"))
    screen.print(plain(f"  precision  {scored.precision:.3f}  ({scored.correct:,} of {scored.found:,})"))
    screen.print(plain(f"  recall     {scored.recall:.3f}  ({scored.correct:,} of {scored.expected:,})"))
    screen.print(plain(f"  F1         {scored.f1:.3f}", "bold cyan"))
    _show_list(screen, "Not in the reference", [_statement(cell) for cell in scored.wrong])
    _show_list(screen, "Missed", [_statement(cell) for cell in scored.missed])


def _show_instances(screen: Console, tested: InstanceChecks) -> None:
    screen.print()
    screen.print(plain(f"On {counted(tested.shared, 'shared individual')}", "bold"))
    for verdict in ("holds", "refuted", "untestable"):
        screen.print(plain(f"  {verdict:<11}{getattr(tested, verdict):,}"))
    if tested.precision is not None:
        screen.print(plain(f"  precision  {tested.precision:.3f}  (of those that could be tested)", "bold cyan"))
    if tested.mean_jaccard is not None:
        screen.print(plain(f"  overlap    {tested.mean_jaccard:.3f}  (mean Jaccard index of the equivalences)"))
    if recovered := tested.recovered:
        share = f"{recovered.found:,} of the reference's {recovered.testable:,} testable correspondences"
        screen.print(plain(f"  recovered  {share}, with the same members"))
    refuted = sorted((c for c in tested.checks if c.verdict == "refuted"), key=lambda check: check.jaccard or 0)
    _show_list(screen, "Refuted", [_refutation(check) for check in refuted])
    reasons = Counter(check.reason for check in tested.checks if check.verdict == "untestable")
    _show_list(screen, "Untestable", [f"{count:,}: {reason}" for reason, count in reasons.most_common()])


def _show_coherence(screen: Console, found: Coherence) -> None:
    screen.print()
    screen.print(plain("Merged with the two ontologies", "bold"))
    for title, entities in (("unsatisfiable", found.unsatisfiable), ("new subsumptions", found.subsumptions)):
        classes = sum(each.kind == "class" for each in entities)
        screen.print(plain(f"  {title:<18}{classes:,} of classes, {len(entities) - classes:,} of properties"))
    for heading, entities in (
        ("Can have no members", found.unsatisfiable),
        ("Now under another of its own ontology", found.subsumptions),
        ("Both counted and transitive, which OWL 2 DL forbids", found.counted),
    ):
        _show_list(screen, heading, list(map(_violation, entities)))


def _violation(entity: ViolatingEntity) -> str:
    under = f" ⊑ {brief(entity.under)}" if isinstance(entity, NewSubsumption) else ""
    return f"ontology {entity.ontology}: {brief(entity.iri)}{under}"


def _show_list(screen: Console, heading: str, lines: Sequence[str]) -> None:
    if lines:
        screen.print(plain(f"  {heading}", "yellow"))
    for line in lines[:SHOWN]:
        screen.print(plain(f"    {line}"))
    if len(lines) > SHOWN:
        screen.print(plain(f"    … and {len(lines) - SHOWN:,} more (--json lists them all)", "dim"))


def _refutation(check: CheckedCell) -> str:
    members = check.members
    sizes = f"{members.source:,} and {members.target:,} members, {members.both:,} in common"
    example = " → ".join(map(_briefly, check.counterexamples[0].split(" ", 1)))
    return f"{_statement(check)}  ({sizes}; see {example})"


def _statement(cell: StatedCell) -> str:
    return f"{_briefly(cell.source)}  {cell.relation}  {_briefly(cell.target)}"


def _briefly(text: str) -> str:
    """An IRI, or an expression with IRIs in it, by local names."""
    if re.fullmatch(r"\w+:\S+", text):
        return brief(text)
    return re.sub(r"<(\w+:[^\s<>]+)>", lambda match: brief(match[1]), text)
