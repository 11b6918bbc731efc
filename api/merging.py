"""A reference alignment from matchers' votes."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal

from .agents.consensus import run_merge
from .base.judges import Judge
from .keywords import UnusedKeyword
from .runs.other_results import ConsensusResult


def merge(
    matchers: Sequence[str | Path] | str | Path,
    *,
    votes: int | Literal["majority"] | None = None,
    labels: str | Path | None = None,
    judge: Judge | None = None,
    ask: int | None = None,
    model: str | Path | None = None,
    reference: str | Path | None = None,
    rewrites: Mapping[str, str] = {},
    out: str | Path | None = None,
    seed: int = 0,
) -> ConsensusResult:
    """Decide which of several matchers' mappings to accept. With no labels, a competition-aware vote decides.

    Args:
        matchers: One Alignment or SSSOM file for each matcher, or folders of them.
        votes: Accept by a plain count instead.
        labels: A partial reference, or a table of yes and no, to learn from.
        judge: It answers the `ask` most useful questions, and a model learns from them.
        ask: How many questions to put.
        model: One that `ostend consensus train` saved.
        reference: It scores the result, and decides nothing.
        rewrites: Read IRIs that start with a key as starting with its value.
        out: A folder to store the run in.
        seed: The seed of every random choice.

    Examples:
        >>> for name, link in {"names": "iri", "members": "local-name"}.items():
        ...     found = ostend.align("library.ttl", "library.ttl", link=link)
        ...     _ = Path(f"{name}.rdf").write_text(found.files()["alignment.rdf"])
        >>> ostend.merge(["names.rdf", "members.rdf"], votes=2).to_frame()["accepted"].all()
        np.True_
    """
    if (judge is None) != (not ask):
        raise UnusedKeyword("judge= and ask= go together: who answers, and how many questions")

    def path(given: str | Path | None) -> Path | None:
        return None if given is None else Path(given)

    return run_merge(
        [Path(matchers)] if isinstance(matchers, str | Path) else list(map(Path, matchers)),
        votes=votes,
        labels=path(labels),
        ask=ask or 0,
        judge=judge,
        model=path(model),
        reference=path(reference),
        rewrites=rewrites,
        out=path(out),
        seed=seed,
    )
