"""Finding the definition of one class."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, Unpack

from .agents import api
from .agents.judged import learn_from_judge
from .base.errors import InputError
from .base.judges import Judge
from .keywords import (
    JudgedKeywords,
    LearnKeywords,
    TaughtKeywords,
    TeachKeywords,
    allow_only,
    loaded,
    settings_of,
    takes,
)
from .ontologies.knowledge_base import Ontology
from .ontologies.labelled import labelled
from .runs.definition_results import DefinitionResult
from .runs.trace import Observer


@takes(TeachKeywords)
def teach(
    teacher: "Ontology | Judge",
    learner: Ontology,
    subject: Any,
    *,
    out: str | Path | None = None,
    observe: Observer | None = None,
    **settings: Unpack[TeachKeywords],
) -> DefinitionResult:
    """Teach a class by example, until the learner's definition passes an audit or cannot.

    Args:
        teacher: An ontology, or a judge: a function from a `Question` to True, False or None.
        learner: The ontology in whose terms the class is defined.
        subject: The teacher's class or property, as a name, IRI, label, Manchester expression, query file or
            owlready2 entity. With a judge, it is the name of the new class.
        out: A folder to store the run in. The same call resumes it, or gives its result again.
        observe: Is given each event of the trace as it happens.
        **settings: See [Settings](settings.md). With a judge, `positives` and `negatives` are examples to
            start from.

    Examples:
        >>> ostend.teach("library.ttl", "shop.ttl", "Novel", link="local-name")
        <DefinitionResult: agreed on 16 labels: shelf some FictionShelf>
        >>> poems = {"lamia", "underwoods", "goblin-market", "leaves-of-grass"}
        >>> ostend.teach(lambda question: question.iris[0].split("/")[-1] in poems, "shop.ttl", "Poetry").definition
        'shelf some VerseShelf'
    """
    chosen = settings_of(settings)
    if callable(teacher):
        allow_only(settings, JudgedKeywords, "when the teacher is a judge")
        if not isinstance(subject, str):
            raise InputError(f"with a judge, the subject is the new class's name, not {type(subject).__name__}")
        [kb] = loaded(settings, learner)
        start = {name: settings.get(name) for name in ("positives", "negatives")}
        return learn_from_judge(teacher, kb, subject, chosen, **start, out=out, observe=observe)
    allow_only(settings, TaughtKeywords, "when the teacher is an ontology")
    with api.carrier(settings.get("transport", "memory")) as converse:
        theirs, ours = loaded(settings, teacher, learner)
        allow_values = settings.get("allow_values", True)
        return api.teach(
            theirs, ours, subject, chosen, transport=converse, out=out, allow_values=allow_values, observe=observe
        )


@takes(LearnKeywords)
def learn(
    kb: Ontology,
    positives: str | Path | Iterable[Any] | None = None,
    negatives: str | Path | Iterable[Any] | None = None,
    *,
    label: str | None = None,
    out: str | Path | None = None,
    observe: Observer | None = None,
    **settings: Unpack[LearnKeywords],
) -> DefinitionResult:
    """Find a short definition that covers the positives and not the negatives, with no teacher.

    Args:
        kb: The ontology or table.
        positives: The members, as names, IRIs or owlready2 individuals, or as a file with one name a line.
        negatives: The non-members, in the same way.
        label: For a table, `COLUMN=VALUE` in place of both. The definition does not use that column.
        out: A folder to store the run in.
        observe: Is given each event of the trace as it happens.
        **settings: See [Settings](settings.md).

    Examples:
        >>> ostend.learn("shop.ttl", ["emma", "dracula", "kidnapped"], ["lamia", "underwoods", "austen"]).definition
        'shelf some FictionShelf'
    """
    if (label is None) == (positives is None) or (label is not None and negatives is not None):
        raise InputError("give either the positives and negatives, or label=")
    [ours] = loaded(settings, kb)
    if label is not None:
        ours, positives, negatives = labelled(ours, label)
    return api.learn(
        ours, () if positives is None else positives, negatives, settings_of(settings), out=out, observe=observe
    )
