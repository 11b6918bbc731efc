"""Fits the weights of an alignment's evidence, with each family of tasks left out in turn.

Usage: python benchmarks/alignment_fit.py [FAMILY]... [--ablate] [--write FILE], with OSTEND_DATA set.
MultiFarm needs the embeddings extra. It prints F1 before the check for coherence, and the weights for
alignments/matching/weights.py. FILE gets each family's weights from the fit without it, for the --weights of the
other benchmarks.

Each pair's measures are taken once, under the present weights, so run it again after a large change.
"""

import argparse
import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from alignment_tasks import FAMILIES, Task, equal_strings, tasks
from scipy.special import expit, logit

from ostend.agents import Settings
from ostend.agents.teacher.syllabus import Syllabus
from ostend.alignments import Score
from ostend.alignments.matching import weights
from ostend.alignments.matching.candidates import LIKELY
from ostend.alignments.matching.entity_tables import EntityTable
from ostend.alignments.matching.evidence.meanings import Meanings
from ostend.alignments.matching.extents import Extents
from ostend.alignments.matching.inputs import extents_of
from ostend.alignments.matching.pairs import PairScorer, among_rivals
from ostend.alignments.matching.survey import TeacherSurvey
from ostend.base.embeddings import embedder
from ostend.ontologies.index import pack
from ostend.ontologies.knowledge_base import load

START = {
    "pair": -2.5,
    "share": 1.2,
    "property": -1.5,
    "unlike without members": -4.0,
    "equal": 1.0,
    "words": 4.0,
    "letters": 1.5,
    "implied": 1.0,
    "abbreviated": 3.0,
    "optional": 2.0,
    "disputed": -2.0,
    "usual rate": 2.0,
    "synonym": -1.0,
    "numbered": -2.0,
    "replaced": -2.5,
    "extended": -1.0,
    "contrasted": -2.0,
    "parents": 1.5,
    "children": 2.0,
    "apart": -0.5,
    "ends": 2.0,
    "both ends": 2.5,
    "uses": 2.0,
    "other ends": -1.5,
    "datatype": 0.7,
    "translation": 4.0,
    "translation's lead": 3.0,
    "paraphrase": 2.0,
    "lead": 1.0,
    "many synonyms": -0.3,
    "many entities": -0.5,
    "qualifying": -1.0,
    "variant": 1.0,
    "branch": 0.5,
    "same definition": 6.0,
    "further counterpart": -2.0,
}
"""The fitted weights, and the guesses that they are held near. The small cases in the tests set the rest."""
PRESENT = weights.PRIOR | weights.NAMES | weights.OUTLINE | weights.DEFINITIONS | weights.EMBEDDINGS
PRESENT |= {"further counterpart": weights.FURTHER_COUNTERPART}
BY_SIZE = 0.35
"""A family counts by this power of its number of answers, as the F1 of a small one is mostly noise."""
RIDGE, LOG_LOSS, SOFTNESS, STEPS = 0.001, 0.05, 0.4, 50


def extents_for(task: Task) -> Extents:
    """What the learner would hear, without the conversation."""
    learner = load(task.target).vocabulary
    syllabus = Syllabus(load(task.source), Settings(link=task.link)).offer_everything(outline="all", holders=True)
    met, ids = syllabus.meet(learner), np.full(syllabus.index.named_count, -1)
    ids[met.teacher.ids] = met.learner.ids
    members, holders = (
        {each.iri: items for each in lessons if len(items := each.as_shared(ids).members)}
        for lessons in (syllabus.lessons, syllabus.holders.values())
    )
    return extents_of(TeacherSurvey(syllabus.outline or (), np.unique(met.learner.ids), members, holders), learner)


@dataclass
class Family:
    """The plausible pairs of all its tasks, with the entities numbered apart."""

    name: str
    equal_strings: Score
    columns: dict[str, np.ndarray]

    @staticmethod
    def measured(name: str) -> "Family":
        found, baseline, first = [], Score(), 0
        for task in tasks(name):
            extents = extents_for(task)
            ours, theirs = EntityTable.of_teacher(extents), EntityTable.of_learner(extents, inverses=True)
            further = [partial(Meanings, embed=embedder())] if task.needs_embeddings else []
            pairs, (right, ignored) = PairScorer(extents, ours, theirs, further=further).score(), task.answers()
            baseline += task.score(equal_strings(ours.entries, theirs.entries))
            ends = zip(pairs.sources, pairs.targets, strict=True)
            iris = [(ours.entries[source].iri, theirs.entries[target].iri) for source, target in ends]
            measures = {name: values for part in pairs.measures.values() for name, values in part.items()}
            fitted = np.column_stack([measures.get(name, np.zeros(len(iris))) for name in START])
            odds = np.sum(list(pairs.odds.values()), axis=0)
            columns = {
                "sources": pairs.sources + first,
                "targets": pairs.targets + first,
                "measures": fitted,
                "rest": odds - fitted @ vector(PRESENT),
                "ceiling": pairs.ceiling,
                "own name": pairs.has_own_name,
                "right": np.array([pair in right for pair in iris], np.bool_) & ~theirs.inverted[pairs.targets],
                "counted": np.array([pair not in ignored and pair[0] != pair[1] for pair in iris], np.bool_),
            }
            columns["counted"] &= ~theirs.inverted[pairs.targets]
            # References omit so many properties with equal names that a fit on those would refuse them all.
            columns["fitted"] = columns["counted"] & (measures["property"] * measures["equal"] == 0)
            kept = (pairs.ceiling > -20) & ((pairs.probability > 0.008) | (odds > -1.5))
            found.append({name: values[kept] for name, values in columns.items()})
            first += max(len(ours), len(theirs))
        return Family(name, baseline, {name: np.concatenate([each[name] for each in found]) for name in found[0]})

    def log_odds(self, fitted: np.ndarray, passes: int) -> tuple[np.ndarray, np.ndarray]:
        """Of each pair alone, and among its rivals."""
        own = self.columns
        alone = np.minimum(own["rest"] + own["measures"] @ fitted, own["ceiling"])
        return alone, among_rivals(pack(own["sources"], own["targets"]), alone, own["own name"], fitted[-1], passes)

    def f1(self, fitted: np.ndarray) -> float:
        accepted = (self.log_odds(fitted, 20)[1] >= logit(LIKELY)) & self.columns["counted"]
        return Score(
            int((accepted & self.columns["right"]).sum()), int(accepted.sum()), self.equal_strings.expected
        ).f1

    def gradient(self, fitted: np.ndarray) -> np.ndarray:
        """Of a smoothed F1, less some log loss, which keeps the confidences honest."""
        own, expected = self.columns, self.equal_strings.expected
        alone, shared = self.log_odds(fitted, 3)
        probability, accepted = expit(shared), expit((shared - logit(LIKELY)) / SOFTNESS) * own["counted"]
        total = accepted.sum() + expected
        f1 = 2 * accepted @ own["right"] / total
        slope = (2 * own["right"] - f1) / total * accepted * (1 - accepted) / SOFTNESS
        slope += LOG_LOSS * (own["right"] - probability) * own["counted"] / expected
        slope *= own["fitted"]
        # A pair that gains takes from each of its rivals, unless it is a further counterpart.
        is_further = own["own name"] & (shared <= alone + fitted[-1] + 1e-9)
        loss = slope * ~is_further / np.maximum(1 - probability, 1e-3)
        rivals = sum(np.bincount(own[end], loss)[own[end]] - loss for end in ("sources", "targets"))
        gradient = ((slope - probability * ~is_further * rivals) * (alone < own["ceiling"])) @ own["measures"]
        gradient[-1] = slope[is_further].sum()
        return gradient


def vector(named: dict[str, float]) -> np.ndarray:
    return np.array([named[name] for name in START])


def fit(families: Sequence[Family], without: Collection[str] = ()) -> np.ndarray:
    """By Adam from the guesses, so that nothing of a family that is left out comes in with the present weights."""
    start, is_used = vector(START), np.array([name not in without for name in START])
    shares = np.array([family.equal_strings.expected**BY_SIZE for family in families])
    fitted, mean, variance = start * is_used, 0.0, 0.0
    for step in range(1, STEPS + 1):
        gradient = shares @ [family.gradient(fitted) for family in families] / shares.sum()
        gradient = (gradient - 2 * RIDGE * (fitted - start) / np.maximum(np.abs(start), 1)) * is_used
        mean, variance = 0.8 * mean + 0.2 * gradient, 0.95 * variance + 0.05 * gradient**2
        rate = 0.2 * (1 - step / STEPS) / (1 - 0.8**step)
        fitted = fitted + rate * mean / (np.sqrt(variance / (1 - 0.95**step)) + 1e-5)
    return fitted


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("families", nargs="*", help=f"any of {', '.join(FAMILIES)}")
    parser.add_argument("--ablate", action="store_true", help="also fit without each measure in turn")
    parser.add_argument("--write", type=Path, metavar="FILE", help="save the weights that left each family out")
    arguments = parser.parse_args()
    families = [Family.measured(name) for name in arguments.families or FAMILIES]
    fitted, left_out = fit(families), {}
    print("| Family | Equal strings | Left out of the fit | In the fit | Present weights |\n|---|---|---|---|---|")
    for family in families:
        unseen = fit([other for other in families if other is not family] or families)
        left_out[family.name] = dict(zip(START, unseen.round(1).tolist(), strict=True))
        figures = family.equal_strings.f1, *map(family.f1, (unseen, fitted, vector(PRESENT)))
        print(f"| {FAMILIES[family.name]} | {' | '.join(f'{each:.3f}' for each in figures)} |", flush=True)
    if arguments.write:
        arguments.write.write_text(json.dumps(left_out, indent=2))
    print("\n| Measure | Weight | Mean F1 without it |\n|---|---|---|")
    for name, weight in zip(START, fitted, strict=True):
        change = ""
        if arguments.ablate:
            without = fit(families, [name])
            change = f"{np.mean([family.f1(without) - family.f1(fitted) for family in families]):+.4f}"
        print(f"| {name} | {weight:.1f} | {change} |", flush=True)


if __name__ == "__main__":
    main()
