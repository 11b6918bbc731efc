"""Running a scenario's steps, one after another. Slow imports wait for a step that needs them."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..agents.api import DEFAULTS, Carrier, carrier, teach
from ..agents.settings import Settings, Transport
from ..alignments.links import parse_link, shared
from ..base.errors import InputError, located
from ..base.options import option
from ..ontologies.knowledge_base import KnowledgeBase, load
from ..runs.folder import RunFolder, claim
from ..runs.results import Result
from ..runs.trace import Observer
from .catalogue import Scenario, ScenarioStep, open_scenario
from .checks import ExpectedDefinitions, ExpectedMembers, score_alignment, score_links
from .results import ScenarioResult
from .schema import Checks, ScenarioSummary

_FELL_SHORT = ("approximate", "budget", "stalled", "inexpressible")


class Ontologies:
    """Loads each side once, however many steps it takes part in."""

    def __init__(self, **loading: Any) -> None:
        self._loading = loading
        self._loaded: dict[tuple[Path, ...], KnowledgeBase] = {}

    def of(self, scenario: Scenario, step: ScenarioStep) -> tuple[KnowledgeBase, KnowledgeBase]:
        """The teacher's and the learner's."""
        teacher, learner = (tuple(map(scenario.file, names)) for names in (step.teacher, step.learner))
        for paths in (teacher, learner):
            if paths not in self._loaded:
                self._loaded[paths] = load(paths, **self._loading)
        return self._loaded[teacher], self._loaded[learner]


def run_scenario(
    scenario: Scenario | str | Path,
    settings: Settings = DEFAULTS,
    *,
    step: str | None = None,
    transport: Transport = "memory",
    dialogues: Transport | None = None,
    changes: Mapping[str, Any] = {},
    out: str | Path | None = None,
    watch: Callable[[ScenarioStep], AbstractContextManager[Any]] = lambda _: nullcontext(),
    show: Callable[[dict[str, Any], Path | None], None] = lambda _, __: None,
    **loading: Any,
) -> Result[Any]:
    """Run every step, or the one named.

    A lone step's result and folder are the scenario's; several each get a subfolder. `watch` surrounds each step,
    and `show` is given its result and folder. `dialogues` replaces the `transport` for all but societies.
    `changes` replaces keys of a society's file.
    """
    scenario = scenario if isinstance(scenario, Scenario) else open_scenario(scenario)
    steps, ontologies, out = scenario.steps(step), Ontologies(**loading), None if out is None else Path(out)
    talks = any(each.command in ("teach", "align") for each in steps)
    if changes and all(each.command != "society" for each in steps):
        raise InputError(
            f"{option('changes')} changes a society's keys, and the scenario {scenario.name} runs no society"
        )

    def run(each: ScenarioStep, folder: Path | None, converse: Carrier) -> Result[Any]:
        with located(scenario.place_of(each)), watch(each) as observe:
            checks = Checks()
            if each.command == "consensus":
                result = _merge(scenario, each, settings.seed, folder)
            elif each.command == "society":
                from ..societies.running import run_society

                spec, locate = scenario.society(each)
                result = run_society(
                    spec,
                    seed=settings.seed,
                    changes=changes,
                    transport=transport,
                    out=folder,
                    observe=observe,
                    locate=locate,
                    **loading,
                )
            else:
                result, checks = _converse(scenario, each, ontologies, settings, converse, folder, observe)
        # The step has written its result.json. It gets the scenario's fields, unless an earlier run added them.
        if "scenario" not in result:
            result.update(checks=checks.to_json(), scenario=scenario.name, step=each.name)
            RunFolder(folder).finish(result)
        show(result, folder)
        return result

    with carrier((dialogues or transport) if talks else "memory") as converse:
        if len(steps) == 1:
            return run(steps[0], out, converse)
        # Each step guards its own subfolder. So a slip in a later one can be mended, and the run resumed.
        identity = settings.to_json() | {"scenario": scenario.name, "steps": [each.name for each in steps]}
        with claim(out, "scenario", identity, {}, settings.seed, DEFAULTS.to_json()) as folder:
            results = [run(each, out and out / each.name, converse) for each in steps]
            if folder.result is not None:
                return ScenarioResult(folder.result, out, results)
            short = (result["status"] for result in results if result.get("status") in _FELL_SHORT)
            summary = ScenarioSummary(
                scenario=scenario.name, status=next(short, "agreed"), steps=list(map(dict, results))
            ).to_json()
            folder.finish(summary)
    return ScenarioResult(summary, out, results)


def _converse(
    scenario: Scenario,
    step: ScenarioStep,
    ontologies: Ontologies,
    settings: Settings,
    converse: Carrier,
    out: Path | None,
    observe: Observer | None,
) -> tuple[Result[Any], Checks]:
    teacher, learner = ontologies.of(scenario, step)
    sides = teacher.vocabulary, learner.vocabulary
    threshold = step.threshold if settings.threshold is None else settings.threshold
    settings = replace(settings, link=scenario.link(step), threshold=threshold)
    link = parse_link(settings.link)
    links = score_links(*sides, link, scenario.file(step.true_links)) if step.true_links else None
    if step.command == "teach":
        expected = ExpectedMembers(step.expect, learner.vocabulary) if step.expect else None
        result = teach(
            teacher, learner, scenario.subject(step), settings, transport=converse, out=out, observe=observe
        )
        expect = expected.check(result, shared(*sides, link)[1]) if expected else None
        return result, Checks(links=links, expect=expect)
    from ..agents.alignment import align
    from ..alignments.formats.reading import read_alignment

    definitions = ExpectedDefinitions(step.expect_each, *sides)
    reference = read_alignment(scenario.file(step.reference)) if step.reference else None
    aligned = align(teacher, learner, settings, transport=converse, out=out, observe=observe)
    return aligned, Checks(
        links=links,
        expect_each=definitions.check(aligned.alignment) if step.expect_each else None,
        reference=score_alignment(aligned.alignment, reference, sides, link) if reference else None,
    )


def _merge(scenario: Scenario, step: ScenarioStep, seed: int, out: Path | None) -> Result[Any]:
    from ..agents.consensus import run_merge

    matchers, reference = list(map(scenario.file, step.matchers)), step.reference and scenario.file(step.reference)
    return run_merge(matchers, reference=reference or None, votes=step.votes, out=out, seed=seed)
