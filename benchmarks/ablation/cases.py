"""The runs that an ablation is judged on. Each gives a quality from 0 to 1, a length and a count of labels."""

import json
import os
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from importlib.resources import files
from itertools import compress
from pathlib import Path
from runpy import run_path
from typing import Any

import numpy as np
import problems
from scipy.sparse import csr_array

from ostend.agents import Settings, Syllabus, simulate
from ostend.alignments.links import parse_link, shared
from ostend.learner import ClassLearner, Clock, Examples, Parts, RelationLearner, classes
from ostend.ontologies.index import Index, pack, unpack
from ostend.ontologies.index.extensions import extension, members, pairs
from ostend.ontologies.knowledge_base import load
from ostend.ontologies.model.concepts import Named, Role
from ostend.ontologies.model.relations import Relation, expression_length
from ostend.ontologies.vocabulary import Vocabulary
from ostend.scenarios.catalogue import open_scenario
from ostend.scenarios.hard_problems import HardProblem

SML_BENCH = ("lymphography", "mammographic", "pyrimidine", "carcinogenesis")
"""The other two sets have a property that gives the label away."""

Outcome = tuple[float, int, int]
Maker = Callable[[int], HardProblem]
RelationMaker = Callable[[Index, np.random.Generator], Relation]
Case = Callable[[int], Outcome]


learner_of = cache(ClassLearner)
TREE = Parts(proposers=(run_path(str(Path(__file__).parents[2] / "examples" / "parts" / "tree.py"))["propose"],))


def fit(
    make: Maker, count: int, seed: int, noise: float = 0, exact: bool = False, parts: Parts | None = None
) -> Outcome:
    """F1 on all the individuals."""
    problem = make(seed)
    examples, learner = problem.examples(count, seed, noise), learner_of(problem.index, parts=parts)
    found = learner.fit(examples, np.random.default_rng(seed), Clock(), exact=exact).definition
    return _f1(*(members(problem.index, each) for each in (found, problem.target))), expression_length(found), 0


@cache
def _public(name: str) -> list[tuple[Index, list[str], list[str]]]:
    data = Path(os.environ["OSTEND_DATA"])
    if name == "family":
        index = load(data / "family" / "family-benchmark_rich_background.owl").index
        tasks = json.loads((data / "family" / "lp_dl_learner_family.json").read_text())["problems"].values()
        return [(index, task["positive_examples"], task["negative_examples"]) for task in tasks]
    folders = [data / "sml-bench" / each for each in SML_BENCH]
    return [
        (
            load(folder / f"{folder.name}.owl").index,
            *((folder / f).read_text().split() for f in ("pos.txt", "neg.txt")),
        )
        for folder in folders
    ]


def held_out(name: str, seed: int) -> Outcome:
    """Accuracy on a random fifth of a public problem's examples."""
    index, *sides = _public(name)[seed % len(_public(name))]
    rng = np.random.default_rng(seed)
    shuffled = [rng.permutation([index.ids[iri] for iri in sorted(side)]) for side in sides]
    training = Examples(*(np.sort(side[len(side) // 5 :]) for side in shuffled))
    found = learner_of(index).fit(training, rng, Clock()).definition
    inside, outside = (extension(index, found)[side[: len(side) // 5]] for side in shuffled)
    return float(np.append(inside, ~outside).mean()), expression_length(found), 0


def _f1(found: np.ndarray, true: np.ndarray) -> float:
    return 2 * len(np.intersect1d(found, true)) / (len(found) + len(true))


def _share_pools() -> None:
    """Each dialogue would build the feature pool again, which no ablation of the dialogue changes."""
    if not hasattr(classes.Pool, "cache_info"):
        classes.Pool = cache(classes.Pool)


def dialogue(make: Maker, seed: int, noise: float = 0, lacking: bool = False, **settings: Any) -> Outcome:
    """F1 on all the individuals, less 0.02 if a teacher with no wrong labels gets no agreement.

    `noise` is the share of the members that the teacher has wrong, and a learner that is `lacking` has none of
    the target's first property and first class.
    """
    _share_pools()
    problem, rng = make(seed), np.random.default_rng(seed)
    true = np.intersect1d(members(problem.index, problem.target), problem.subjects)
    wrong = [rng.permutation(side) for side in (true, np.setdiff1d(problem.subjects, true))]
    taught = np.setxor1d(true, np.concatenate([side[: round(noise * len(true) / 2)] for side in wrong]))
    own = _without(problem.index, repr(problem.target)) if lacking else problem.index
    syllabus = Syllabus(Vocabulary(problem.index), Settings(seed=seed, **settings), knows=problem.subjects)
    [finding] = simulate(syllabus.offer_members("urn:taught", taught), Vocabulary(own))
    unagreed = not (noise or lacking or "max_labels" in settings) and finding.status != "agreed"
    found = np.intersect1d(finding.covered, problem.subjects)
    return _f1(found, true) - 0.02 * unagreed, expression_length(finding.expression), finding.labels


def _without(index: Index, target: str) -> Index:
    named, role = (next((iri for iri in own if repr(iri) in target), "") for own in (index.classes, index.roles))
    types = csr_array(index.types.toarray() & (np.array(index.classes) != named)[:, None])
    return replace(index, types=types, roles={iri: own for iri, own in index.roles.items() if iri != role})


@cache
def _restaurant() -> list[Vocabulary]:
    folder = Path(str(files("ostend.scenarios") / "data" / "restaurant"))
    return [load(folder / f"{side}.ttl").vocabulary for side in ("owner", "dietician")]


def restaurant(seed: int, **settings: Any) -> Outcome:
    _share_pools()
    teacher, learner = _restaurant()[:: 1 if seed % 2 else -1]
    taught = members(teacher.index, Named(teacher.find("HighQuality", "class")))
    true = np.array([learner.index.ids[teacher.index.individuals[member]] for member in taught])
    [finding] = simulate(
        Syllabus(teacher, Settings(seed=seed, **settings)).offer_members("urn:taught", taught), learner
    )
    return _f1(finding.covered, true), expression_length(finding.expression), finding.labels


@cache
def _real(name: str) -> Index:
    if name == "zoo":
        return load(open_scenario("zoo").file("zoo")).index
    return load(Path(os.environ["OSTEND_DATA"]) / name).index


def hidden_class(name: str, seed: int) -> Outcome:
    """A class of a real ontology, taught to a copy without it. In the Zoo, the copy has no kind of animal."""
    _share_pools()
    index = _real(name)
    types = index.types.toarray()
    sizes = types.sum(axis=1)
    kinds = np.isin(index.classes, list(index.superclasses))
    choices = np.flatnonzero(kinds if name == "zoo" else (sizes >= 3) & (sizes < index.size))
    true = types[choices[seed % len(choices)]]
    kept = ~kinds if name == "zoo" else (types != true).any(axis=1)
    own = replace(
        index, classes=tuple(compress(index.classes, kept)), types=csr_array(types[kept]), superclasses={}
    )
    syllabus = Syllabus(Vocabulary(index), Settings(seed=seed)).offer_members("urn:taught", np.flatnonzero(true))
    [finding] = simulate(syllabus, Vocabulary(own))
    return _f1(finding.covered, np.flatnonzero(true)), expression_length(finding.expression), finding.labels


@cache
def _conference() -> list[Vocabulary]:
    folder = Path(os.environ["OSTEND_DATA"]) / "populated-conference"
    return [
        load(folder / f"{name}_eswc.ttl").vocabulary for name in ("cmt", "conference", "confOf", "edas", "ekaw")
    ]


def conference(seed: int) -> Outcome:
    """A class of one ontology, taught to another that has no class with its members. F1 is on the shared ones."""
    _share_pools()
    rng, settings = np.random.default_rng(seed), Settings(seed=seed, link="local-name")
    while True:
        teacher, learner = (_conference()[side] for side in rng.permutation(5)[:2])
        theirs, ours = shared(teacher, learner, parse_link(settings.link))
        taught = teacher.index.instances(teacher.index.classes[rng.integers(len(teacher.index.classes))])
        true = taught[theirs]
        if true.sum() >= 5 and (learner.index.types[:, ours].toarray() != true).sum(axis=1).min():
            break
    [finding] = simulate(Syllabus(teacher, settings).offer_members("urn:taught", np.flatnonzero(taught)), learner)
    found = np.intersect1d(finding.covered, ours)
    return _f1(found, ours[true]), expression_length(finding.expression), finding.labels


@cache
def _relation_learner(index: Index) -> RelationLearner:
    return RelationLearner(index, learner_of(index))


def relation(
    count: int, seed: int, noise: float = 0, exact: bool = False, make: RelationMaker = problems.random_relation
) -> Outcome:
    """F1 on all pairs, after some positives and two rounds in which the teacher denies some of the claimed pairs.

    With `noise`, it lacks that share of the pairs, and has as many of other properties.
    """
    index, rng = problems.world(seed // 20), np.random.default_rng(seed)
    learner, true = _relation_learner(index), pairs(index, make(index, rng))
    others = rng.permutation(np.concatenate([pack(*matrix.nonzero()) for matrix in index.roles.values()]))
    slips = round(noise * len(true))
    taught = np.union1d(rng.permutation(true)[slips:], others[:slips])
    complete = count >= len(taught)
    examples, found = Examples(np.sort(rng.permutation(taught)[:count]), true[:0], complete), None
    for _ in range(3):
        found = learner.fit(examples, rng, Clock(), start=found, exact=exact).definition
        asked = rng.permutation(learner.members(found))[:count]
        examples = Examples(
            np.union1d(examples.positives, np.intersect1d(asked, taught)),
            np.union1d(examples.negatives, np.setdiff1d(asked, taught)),
            complete,
        )
    return _f1(learner.members(found), true), expression_length(found), 0


def beside_a_hub(seed: int) -> Outcome:
    """F1 on all pairs, of a property that the learner has for only some of them. Few pairs are denied.

    Everybody attends one event, so that a chain through it joins all pairs.
    """
    rng, index = np.random.default_rng(seed), problems.world(seed // 20, 300)
    true = pairs(index, Role(iri := str(rng.choice(list(index.roles)))))
    everyone, shape = np.arange(index.size), (index.size, index.size)
    known, attends = (
        csr_array((np.ones(len(firsts), np.float32), (firsts, seconds)), shape=shape)
        for firsts, seconds in (unpack(rng.permutation(true)[: len(true) * 2 // 3]), (everyone, 0 * everyone))
    )
    learner = _relation_learner(replace(index, roles={**index.roles, iri: known, "urn:attends": attends}))
    denied = np.setdiff1d(pack(*rng.integers(index.size, size=(2, 10))), true)
    found = learner.fit(Examples(true, denied, complete=True), rng, Clock()).definition
    return _f1(learner.members(found), true), expression_length(found), 0


SUITES: dict[str, dict[str, tuple[Case, int]]] = {
    "search": {
        "ALC": (partial(fit, problems.alc, 300), 20),
        "nested": (partial(fit, partial(problems.rich, parts=3, depth=2), 300), 50),
        "one restriction": (partial(fit, problems.one_restriction, 600), 12),
        "Boolean": (partial(fit, problems.boolean, 300), 30),
        "large": (partial(fit, problems.large_vocabulary, 200), 20),
        "no gradient": (partial(fit, problems.no_gradient, 200), 8),
        "union": (partial(fit, problems.wide_union, problems.SIZE), 1),
        "noisy": (partial(fit, problems.rich, 200, noise=0.08), 12),
        "a user's proposer": (partial(fit, problems.boolean, 300, parts=TREE), 10),
        "SML-Bench": (partial(held_out, "sml-bench"), 16),
    },
    "thresholds": {f"{n} examples": (partial(fit, problems.one_restriction, n), 150) for n in (100, 300, 1500)},
    "selection": {
        "few": (partial(fit, partial(problems.alc, parts=3), 30), 100),
        "rich, few": (partial(fit, problems.rich, 40), 60),
        "clean": (partial(fit, problems.alc, 150), 30),
        "noisy": (partial(fit, problems.rich, 100, noise=0.06), 30),
        "slips": (partial(fit, problems.named, 100, noise=0.02), 20),
        "exact, slips": (partial(fit, problems.named, 100, noise=0.02, exact=True), 6),
        "existential": (partial(fit, problems.existential, 40), 60),
        "one kind": (partial(fit, problems.one_kind, 40), 10),
        "tiny classes": (partial(fit, problems.among_tiny_classes, 6), 40),
        "names, noisy": (partial(fit, problems.among_names, 30, noise=0.06), 30),
        "SML-Bench": (partial(held_out, "sml-bench"), 24),
        "Family": (partial(held_out, "family"), 90),
    },
    "questions": {
        "25 labels": (partial(dialogue, partial(problems.alc, parts=3), max_labels=25), 60),
        "rich, 40 labels": (partial(dialogue, problems.rich, max_labels=40), 20),
        "restaurant, 50 labels": (partial(restaurant, max_labels=50), 16),
    },
    "dialogues": {
        "ALC": (partial(dialogue, problems.alc), 30),
        "rich": (partial(dialogue, problems.rich), 10),
        "rare": (partial(dialogue, partial(problems.alc, parts=3, share=(0.004, 0.03))), 50),
        "small world": (partial(dialogue, problems.small), 50),
        "slips": (partial(dialogue, problems.named, noise=0.03), 16),
        "exact": (partial(dialogue, partial(problems.alc, parts=3), threshold=0), 10),
        "exact, slips": (partial(dialogue, problems.named, noise=0.02, threshold=0), 4),
        "restaurant": (restaurant, 10),
        "Zoo": (partial(hidden_class, "zoo"), 14),
        "Family": (partial(hidden_class, "family/family-benchmark_rich_background.owl"), 18),
        "ekaw": (partial(hidden_class, "populated-conference/ekaw_eswc.ttl"), 20),
        "no gradient": (partial(dialogue, problems.no_gradient), 8),
    },
    "hopeless": {
        "lacking": (partial(dialogue, partial(problems.alc, parts=3), lacking=True), 4),
        "Conference": (conference, 16),
    },
    "properties": {
        "few": (partial(relation, 10), 60),
        "all": (partial(relation, 10**4, exact=True), 40),
        "some, noisy": (partial(relation, 40, noise=0.05), 16),
        "compound end": (partial(relation, 100, make=problems.with_compound_end), 12),
        "compound end, noisy": (partial(relation, 100, noise=0.05, make=problems.with_compound_end), 8),
        "exact, slips": (partial(relation, 10**4, noise=0.002, exact=True), 12),
        "hub": (beside_a_hub, 4),
        "all, noisy": (partial(relation, 10**4, noise=0.03), 16),
    },
}


def cases(suite: str, first_seed: int, scale: float) -> Iterator[tuple[str, Callable[[], Outcome]]]:
    for family, (case, count) in SUITES[suite].items():
        for seed in range(first_seed, first_seed + max(1, round(count * scale))):
            yield family, partial(case, seed)
