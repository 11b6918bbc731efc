"""The classes that an experiment teaches, in a form that any process or machine can be sent."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ...agents.api import require_shared
from ...agents.settings import Settings
from ...agents.teacher.syllabus import Syllabus
from ...alignments.links import shared
from ...base.errors import InputError, located
from ...ontologies.index import Ids
from ...ontologies.index.extensions import members
from ...ontologies.vocabulary import Vocabulary
from ...societies.toml_files import folded
from ..catalogue import Scenario, ScenarioStep, open_scenario
from ..generated import VOCABULARY, generate_index, random_concept
from ..running import Ontologies

GENERATED = "generated"
GENERATED_INDIVIDUALS = 2000


@dataclass(frozen=True, slots=True)
class Target:
    """With no members, each seed draws a random class."""

    iri: str
    members: Ids | None


@dataclass(frozen=True, slots=True)
class DialogueProblem:
    """Two ontologies, and the classes to teach, by name."""

    teacher: Vocabulary
    learner: Vocabulary
    link: str
    linked: tuple[Ids, Ids]
    """Parallel ids on the two sides."""
    targets: Mapping[str, Target]
    files: Sequence[Path] = ()

    def members(self, name: str, seed: int) -> Ids:
        target, index = self.targets[name], self.teacher.index
        if target.members is not None:
            return target.members
        return members(index, random_concept(index, np.random.default_rng([seed, 2])))


def problems_of(names: Sequence[str], base: Path, announce: Callable[[str], None]) -> dict[str, DialogueProblem]:
    """A problem for each step of each scenario. A name is `generated`, SCENARIO or SCENARIO:STEP."""
    problems, ontologies, origins = {}, Ontologies(), {}
    for name in names:
        if folded(name) == GENERATED:
            problems[GENERATED] = _generated()
            continue
        source, only = found.groups() if (found := re.fullmatch(r"(.+):([\w-]+)", name)) else (name, None)
        scenario = open_scenario(source, announce, base)
        steps = [step for step in scenario.steps(only) if step.command in ("teach", "align")]
        if not steps:
            raise InputError(f"{name} has no dialogue to experiment on")
        for step in steps:
            key = f"{scenario.name}:{step.name}"
            if key in problems:
                raise InputError(f"the scenarios {origins[key]} and {name} both give {key}; drop or rename one")
            with located(scenario.place_of(step)):
                problems[key], origins[key] = _of_step(scenario, step, ontologies), name
    return problems


def _generated() -> DialogueProblem:
    teacher, learner = (
        generate_index(GENERATED_INDIVIDUALS, 0, f"{VOCABULARY[:-1]}/{side}#") for side in ("t", "l")
    )
    everyone = np.arange(GENERATED_INDIVIDUALS)
    targets = {"random class": Target("urn:ostend:lesson:generated", None)}
    return DialogueProblem(Vocabulary(teacher), Vocabulary(learner), "iri", (everyone, everyone), targets)


def _portable(vocabulary: Vocabulary) -> Vocabulary:
    """A copy without its look-up tables, which is quicker to send."""
    return Vocabulary(vocabulary.index, dict(vocabulary.labels), dict(vocabulary.prefixes))


def _of_step(scenario: Scenario, step: ScenarioStep, ontologies: Ontologies) -> DialogueProblem:
    teacher, learner = ontologies.of(scenario, step)
    syllabus = Syllabus(teacher, Settings(link=scenario.link(step)))
    link = replace(syllabus.link, path=syllabus.link.path and syllabus.link.path.resolve())
    require_shared(teacher, learner, link)
    if step.command == "teach":
        syllabus.offer(scenario.subject(step))
    else:
        syllabus.offer_everything(properties=False)
    linked = shared(teacher.vocabulary, learner.vocabulary, link)
    targets = {
        lesson.title: Target(lesson.iri, lesson.members)
        for lesson in syllabus.lessons
        if lesson.kind == "class" and np.isin(lesson.members, linked[0]).any()
    }
    if not targets:
        raise InputError("an experiment needs a class, not a property, with members that both sides have")
    files = [scenario.path, *(source.path for source in (*teacher.sources, *learner.sources))]
    files += [path for path in (link.path, scenario.subject(step)) if isinstance(path, Path)]
    return DialogueProblem(
        _portable(teacher.vocabulary),
        _portable(learner.vocabulary),
        str(link),
        linked,
        targets,
        files,
    )
