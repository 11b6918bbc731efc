"""Random knowledge bases of any size, and random classes over them, for benchmarks and experiments.

The vocabulary is fixed: three kinds of individual, each with two levels of unequal subclasses; six traits, from
common to rare, that cut across the kinds; six object properties; and two data properties.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from ..base.errors import InputError
from ..base.files import writing
from ..ontologies.index import Bits, Index, value_columns
from ..ontologies.index.extensions import extension
from ..ontologies.model.concepts import Concept, Named, Not, Only, Role, Some, conjunction, disjunction
from ..ontologies.model.literals import BOOLEAN, INTEGER, Literal

VOCABULARY = "http://example.org/generated/vocabulary#"
INDIVIDUALS = "http://example.org/generated/individuals#"

_KINDS = {"A": 0.5, "B": 0.3, "C": 0.2}
_BRANCHES = {"1": 0.5, "2": 0.3, "3": 0.2}
_LEAVES = {"a": 0.7, "b": 0.3}
_TRAITS = {"T1": 0.5, "T2": 0.4, "T3": 0.3, "T4": 0.2, "T5": 0.1, "T6": 0.03}
_ROLES = {  # domain, range and mean number of fillers
    "r1": ("A", "B", 2.0),
    "r2": ("A", "C", 1.0),
    "r3": ("A", "A", 0.8),
    "r4": ("B", "C", 1.5),
    "r5": ("B", "B", 0.6),
    "r6": ("C", "A", 1.2),
}
_TRIPLES_EACH = 3 + sum(_TRAITS.values()) + sum(_KINDS[domain] * mean for domain, _, mean in _ROLES.values())
_ATTEMPTS = 5000

_TYPE = "<http://www.w3.org/1999/02/22-rdf-syntax-ns#type>"
_SUBCLASS = "<http://www.w3.org/2000/01/rdf-schema#subClassOf>"
_OWL = "http://www.w3.org/2002/07/owl#"


def generate_index(individuals: int, seed: int, namespace: str = VOCABULARY) -> Index:
    """`namespace` renames the vocabulary and nothing else, which gives a second agent the same individuals."""
    rng = np.random.default_rng(seed)
    types, superclasses = _types(individuals, rng)
    classes = sorted(types)
    sizes = rng.integers(1, 101, individuals).tolist()
    flags = (rng.random(individuals) < 0.35).tolist()
    return Index(
        individuals=tuple(f"{INDIVIDUALS}i{number:08}" for number in range(individuals)),
        named_count=individuals,
        classes=tuple(namespace + name for name in classes),
        types=csr_array(np.array([types[name] for name in classes])),
        roles={
            namespace + name: _links(types[domain], types[range_], mean, rng)
            for name, (domain, range_, mean) in _ROLES.items()
        },
        columns={
            namespace + "active": value_columns(enumerate(Literal(str(flag).lower(), BOOLEAN) for flag in flags)),
            namespace + "size": value_columns(enumerate(Literal(str(size), INTEGER) for size in sizes)),
        },
        superclasses={
            namespace + name: frozenset(namespace + ancestor for ancestor in ancestors)
            for name, ancestors in superclasses.items()
        },
    )


def _types(size: int, rng: np.random.Generator) -> tuple[dict[str, Bits], dict[str, tuple[str, ...]]]:
    kinds, branches, leaves = (
        rng.choice(list(level), size, p=list(level.values())) for level in (_KINDS, _BRANCHES, _LEAVES)
    )
    types = {trait: rng.random(size) < share for trait, share in _TRAITS.items()}
    superclasses: dict[str, tuple[str, ...]] = {}
    for kind in _KINDS:
        types[kind] = kinds == kind
        for branch in _BRANCHES:
            types[kind + branch] = types[kind] & (branches == branch)
            superclasses[kind + branch] = (kind,)
            for leaf in _LEAVES:
                types[kind + branch + leaf] = types[kind + branch] & (leaves == leaf)
                superclasses[kind + branch + leaf] = (kind + branch, kind)
    return types, superclasses


def _links(domain: Bits, range_: Bits, mean: float, rng: np.random.Generator) -> csr_array:
    sources, targets = np.flatnonzero(domain), np.flatnonzero(range_)
    subjects = np.repeat(sources, rng.poisson(mean if len(targets) else 0, len(sources)))
    links = csr_array(
        (np.ones(len(subjects), np.float32), (subjects, rng.choice(targets, len(subjects)))),
        shape=(len(domain), len(domain)),
    )
    links.data[:] = 1  # A link drawn twice was summed.
    return links


def write_generated(path: Path, triples: int, seed: int, namespace: str = VOCABULARY) -> None:
    """Write about `triples` N-Triples. Only the most specific types are stated, so a reader must infer the rest."""
    index = generate_index(max(1, round(triples / _TRIPLES_EACH)), seed, namespace)
    with writing(path), path.open("w", encoding="utf-8", newline="\n") as file:
        file.write(f"<{namespace.rstrip('#/')}> {_TYPE} <{_OWL}Ontology> .\n")
        file.writelines(f"{subject} {verb} {value} .\n" for subject, verb, value in _triples(index))


def _triples(index: Index) -> Iterator[tuple[str, str, str]]:
    names = [f"<{iri}>" for iri in index.individuals]
    ancestors = frozenset[str]().union(*index.superclasses.values())
    for iri in index.classes:
        yield f"<{iri}>", _TYPE, f"<{_OWL}Class>"
        if iri in index.superclasses:
            yield f"<{iri}>", _SUBCLASS, f"<{max(index.superclasses[iri], key=len)}>"
        if iri not in ancestors:
            yield from ((names[member], _TYPE, f"<{iri}>") for member in np.flatnonzero(index.instances(iri)))
    for iri, links in index.roles.items():
        yield f"<{iri}>", _TYPE, f"<{_OWL}ObjectProperty>"
        yield from ((names[first], f"<{iri}>", names[second]) for first, second in np.transpose(links.nonzero()))
    for iri, (column,) in index.columns.items():
        yield f"<{iri}>", _TYPE, f"<{_OWL}DatatypeProperty>"
        values = [f'"{literal.lexical}"^^<{literal.datatype}>' for literal in column.literals]
        for subject, rank in zip(column.subjects.tolist(), column.ranks.tolist(), strict=True):
            yield names[subject], f"<{iri}>", values[rank]


def random_concept(
    index: Index,
    rng: np.random.Generator,
    *,
    parts: int = 3,
    depth: int = 2,
    share: tuple[float, float] = (0.05, 0.6),
) -> Concept:
    """An ALC class that holds `share` of the named individuals of any index.

    It joins one to `parts` parts by ⊓ and ⊔, and each of them matters to its members. A part is a class or its
    negation, behind at most `depth` restrictions. The number of parts is drawn first, so all are equally likely.
    """
    count = int(rng.integers(1, parts + 1))
    for _ in range(_ATTEMPTS if index.classes and index.named_count else 0):
        chosen = [_random_part(index, rng, int(rng.integers(depth + 1))) for _ in range(count)]
        conjoined = (rng.random(count) < 0.6).tolist()
        concept = _joined(chosen, conjoined)
        bits = extension(index, concept)
        if share[0] <= bits[: index.named_count].mean() <= share[1] and all(
            (
                extension(index, _joined(chosen[:at] + chosen[at + 1 :], conjoined[:at] + conjoined[at + 1 :]))
                != bits
            ).any()
            for at in range(count if count > 1 else 0)
        ):
            return concept
    raise InputError(
        f"found no class of {count} parts that holds {share[0]:.1%} to {share[1]:.1%} of the individuals"
    )


def _joined(parts: list[Concept], conjoined: list[bool]) -> Concept:
    concept = parts[0]
    for part, is_conjunct in zip(parts[1:], conjoined[1:], strict=True):
        concept = (conjunction if is_conjunct else disjunction)((concept, part))
    return concept


def _random_part(index: Index, rng: np.random.Generator, depth: int) -> Concept:
    """Walks along real links, since most random paths lead nowhere and would give ⊥ or ⊤."""
    reached = np.ones(index.size, np.float32)
    path = []
    for _ in range(depth):
        onward = [iri for iri, links in index.roles.items() if (reached @ links).any()]
        if onward:
            path.append(Role(onward[rng.integers(len(onward))]))
            reached = (reached @ index.matrix(path[-1]) > 0).astype(np.float32)
    present = np.flatnonzero(index.types @ reached)
    part: Concept = Named(index.classes[rng.choice(present) if len(present) else 0])
    if rng.random() < 0.2:
        part = Not(part)
    for role in reversed(path):
        part = Only(role, part) if rng.random() < 0.25 else Some(role, part)
    return part
