"""Populated Conference's competency queries: teach the source query, and compare with the target query's answers.

Usage: python benchmarks/queries.py [--threshold T] [--seed N] [--misses]. The target query is used only to score.
"""

import argparse
import os
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import permutations
from pathlib import Path

from ostend.agents import Settings, Syllabus, simulate
from ostend.base.errors import InputError
from ostend.ontologies.index import Ids, Index
from ostend.ontologies.index.extensions import members, pairs, value_pairs
from ostend.ontologies.knowledge_base import KnowledgeBase, load
from ostend.ontologies.model.literals import Literal
from ostend.ontologies.model.relations import Expression, Relation, expression_length, relates_values
from ostend.ontologies.model.values import normalised_value
from ostend.ontologies.sparql.queries import answer
from ostend.ontologies.vocabulary import local_name

ONTOLOGIES = ("cmt", "conference", "confOf", "edas", "ekaw")
UNANSWERED, DIFFERENT, SAME = "No answers on one side or both", "Different answers", "The same answers"

Rows = frozenset[tuple[str, ...]]


@dataclass(frozen=True)
class Query:
    path: Path
    variables: int
    rows: Rows


@dataclass(frozen=True)
class Trial:
    name: str
    variables: int
    sides: str
    """How the source query's answers compare with the target query's."""
    f1: float = 0
    definition: str = ""
    length: int = 0
    seconds: float = 0


def item_rows(index: Index, items: Ids, variables: int) -> Rows:
    rows = ((item,) if variables == 1 else divmod(item, 2**32) for item in items.tolist())
    return frozenset(tuple(local_name(index.individuals[individual]) for individual in row) for row in rows)


def value_rows(index: Index, facts: Iterable[tuple[int, Literal]]) -> Rows:
    return frozenset(
        (local_name(index.individuals[subject]), normalised_value(literal))
        for subject, literal in facts
        if subject < index.named_count
    )


def defined_rows(index: Index, expression: Expression) -> Rows:
    if not isinstance(expression, Relation):
        return item_rows(index, members(index, expression), 1)
    if relates_values(expression):
        return value_rows(index, value_pairs(index, expression))
    return item_rows(index, pairs(index, expression), 2)


def read_queries(kb: KnowledgeBase, folder: Path) -> dict[str, Query]:
    queries = {}
    for path in sorted(folder.glob("*.sparql")):
        try:
            found = answer(kb, path.read_text(encoding="utf-8"))
        except InputError as error:
            print(f"Counted as having no answers: {folder.name}/{path.name}: {error}\n")
            queries[path.stem] = Query(path, 0, frozenset())
        else:
            rows = item_rows(kb.index, found.items, found.arity) | value_rows(kb.index, found.values)
            queries[path.stem] = Query(path, found.arity, rows)
    return queries


def trials(folder: Path, settings: Settings) -> Iterator[Trial]:
    kbs = {name: load(folder / f"{name}_eswc.ttl") for name in ONTOLOGIES}
    queries = {name: read_queries(kb, folder / "cqas" / name) for name, kb in kbs.items()}
    for teacher, learner in permutations(ONTOLOGIES, 2):
        for stem in sorted(queries[teacher].keys() & queries[learner].keys()):
            source, target = queries[teacher][stem], queries[learner][stem]
            name, variables = f"{stem}, {teacher} to {learner}", max(source.variables, target.variables)
            if not source.rows or not target.rows:
                yield Trial(name, variables, UNANSWERED)
                continue
            began = time.perf_counter()
            syllabus = Syllabus(kbs[teacher], settings).offer(source.path, allow_values=True)
            [finding] = simulate(syllabus, kbs[learner].vocabulary)
            seconds, expression = time.perf_counter() - began, finding.expression
            rows = frozenset() if expression is None else defined_rows(kbs[learner].index, expression)
            f1 = 2 * len(rows & target.rows) / (len(rows) + len(target.rows))
            length = 0 if expression is None else expression_length(expression)
            sides = SAME if source.rows == target.rows else DIFFERENT
            yield Trial(name, variables, sides, f1, finding.definition, length, seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threshold", type=float, default=0)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--misses", action="store_true", help="list the pairs that were taught and not exact")
    arguments = parser.parse_args()
    settings = Settings(link="local-name", seed=arguments.seed, threshold=arguments.threshold)
    results = list(trials(Path(os.environ["OSTEND_DATA"]) / "populated-conference", settings))
    exact = [trial for trial in results if trial.f1 == 1]
    taught = [trial for trial in results if trial.sides != UNANSWERED]
    groups = {"All": results} | {
        sides: [trial for trial in results if trial.sides == sides] for sides in (UNANSWERED, DIFFERENT, SAME)
    }
    groups["**Learned with the target's exact answers**"] = exact
    groups["… of which the two sides had the same answers"] = [trial for trial in exact if trial.sides == SAME]
    print("| Pairs of queries | One variable | Two variables | All |\n|---|---|---|---|")
    for title, group in groups.items():
        counts = Counter(trial.variables for trial in group)
        print(f"| {title} | {counts[1]} | {counts[2]} | {len(group)} |")
    print(
        f"\nThreshold {arguments.threshold:g}, seed {arguments.seed}. Exact for {len(exact) / len(results):.2f} "
        f"of all pairs, with a mean length of {sum(trial.length for trial in exact) / len(exact):.1f}. "
        f"The {len(taught)} dialogues took {sum(trial.seconds for trial in taught):.0f} s, and their mean F1 "
        f"against the target is {sum(trial.f1 for trial in taught) / len(taught):.3f}."
    )
    if arguments.misses:
        print("\n| Query | The two sides | F1 | Seconds | Definition |\n|---|---|---|---|---|")
        for trial in (trial for trial in taught if trial.f1 < 1):
            print(f"| {trial.name} | {trial.sides} | {trial.f1:.3f} | {trial.seconds:.1f} | `{trial.definition}` |")


if __name__ == "__main__":
    main()
