"""Learning from examples that are already at hand, with no teacher."""

import hashlib
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ..base.errors import InputError
from ..learner.clock import Clock
from ..learner.fits import Examples, Fit
from ..learner.validation.bounds import ties
from ..learner.validation.evidence import Evidence
from ..learner.validation.loop import Round
from ..ontologies.index import Ids
from ..ontologies.knowledge_base import KnowledgeBase
from ..ontologies.model.concepts import Concept
from ..ontologies.reading.examples import read_examples
from .api import DEFAULTS, Ontology, loaded
from .learner.repertoire import Repertoire
from .runs.findings import Finding
from .runs.folder import RunFolder, claim
from .runs.results import Result
from .runs.trace import Observer, Trace
from .session.sides import TRACE, files_of
from .settings import Settings

ExampleSource = str | Path | Sequence[str]
"""A file of names, or the names themselves in a list."""
UNNAMED = "urn:ostend:examples"


def learn(
    ontology: Ontology,
    positives: ExampleSource,
    negatives: ExampleSource | None = None,
    settings: Settings = DEFAULTS,
    *,
    out: str | Path | None = None,
    observe: Observer | None = None,
) -> Result:
    """Find a definition that covers the positives and not the negatives, as far as a short one can."""
    kb = loaded(ontology)
    examples = examples_from(kb, positives, negatives)
    stored = {"method": settings.method, "language": settings.language, "time_limit": settings.time_limit}
    stored |= {
        "reasoner": kb.reasoner,
        "positives": _fingerprint(examples.positives),
        "negatives": _fingerprint(examples.negatives),
    }
    files = {
        name: [Path(given)]
        for name, given in (("pos", positives), ("neg", negatives))
        if isinstance(given, str | Path)
    }
    with claim(
        None if out is None else Path(out), "learn", stored, files_of("learner", kb) | files, settings.seed
    ) as folder:
        began = time.perf_counter()
        trace = Trace(kb.vocabulary, folder.journal(TRACE), observe)
        clock = Clock(
            settings.time_limit,
            last_step=trace.recorded_expiry(),
            on_expiry=lambda step: trace.add("time-limit", step=step),
        )
        repertoire = Repertoire(kb.index, settings.language, settings.method)
        fit = repertoire.classes.fit(examples, np.random.default_rng(settings.seed), clock)
        return conclude(kb, repertoire, fit, examples, clock, trace, folder, time.perf_counter() - began)


def examples_from(kb: KnowledgeBase, positives: ExampleSource, negatives: ExampleSource | None) -> Examples:
    if isinstance(positives, str | Path) and (negatives is None or isinstance(negatives, str | Path)):
        return Examples(
            *read_examples(kb.vocabulary, Path(positives), None if negatives is None else Path(negatives))
        )
    if isinstance(positives, str | Path) or isinstance(negatives, str | Path):
        raise InputError("give the positives and the negatives both as files, or both as lists of names")
    members, others = (
        np.unique(
            np.array([kb.index.ids[kb.vocabulary.find(name, "individual")] for name in names], dtype=np.int64)
        )
        for names in (positives, negatives or ())
    )
    if not len(members):
        raise InputError("there are no positive examples")
    if len(both := np.intersect1d(members, others)):
        raise InputError(f"{kb.index.individuals[both[0]]} is both a positive and a negative example")
    return Examples(members, others)


def conclude(
    kb: KnowledgeBase,
    repertoire: Repertoire,
    fit: Fit[Concept],
    examples: Examples,
    clock: Clock,
    trace: Trace,
    folder: RunFolder,
    seconds: float,
) -> Result:
    """Describe a fit, and write it out."""
    timed_out, evidence = clock.expired, Evidence(clock)
    evidence.record(examples.positives, examples.negatives)
    covered = repertoire.classes.members(fit.definition)
    # With no teacher to ask, a name ties if it does as well on the examples.
    evidence.record_unknown(np.arange(kb.index.named_count))
    tied = [name.iri for name in ties(repertoire.named("class", ""), covered, evidence) if name != fit.definition]
    finding = Finding(
        vocabulary=kb.vocabulary,
        iri=UNNAMED,
        status="budget" if timed_out else "fitted",
        reason="the time limit was reached" if timed_out else "",
        expression=fit.definition,
        covered=covered,
        evidence=evidence,
        rounds=1,
        ties=tuple(tied),
        lookalikes=tuple(repertoire.classes.lookalikes(examples, clock)) if fit.errors else (),
    )
    wrong = evidence.mistakes(covered)
    last = Round(1, "last fit", fit.definition, fit.steps, evidence.told, evidence.told, wrong, len(wrong), None)
    trace.add_round(UNNAMED, "class", last, evidence, seq=0, steps=clock.steps)
    trace.flush()
    result = Result(command="learn", kb=kb, finding=finding, load_seconds=kb.seconds, learn_seconds=seconds)
    if folder.path is not None:
        folder.write(result.files())
        folder.finish(result.to_json())
    return result


def _fingerprint(individuals: Ids) -> str:
    return hashlib.sha256(individuals.astype("<i8").tobytes()).hexdigest()[:16]
