from collections.abc import Mapping
from typing import Any

import click

from . import options

_CLASSIFIERS = (
    "default", "random-forest", "knn", "decision-tree", "mlp", "naive-bayes", "gradient-boosting",
    "logistic-regression", "adaboost",
)  # fmt: skip


def _quorum(_context: click.Context, _option: click.Parameter, text: str | None) -> int | str | None:
    if text is None or text.lower() == "majority":
        return text and "majority"
    if not text.isdecimal() or len(text) > 9:
        raise click.BadParameter("give a whole number, or `majority`")
    return int(text)


def _reference_option(name: str, purpose: str) -> Any:
    text = f"{purpose} With task folders and no FILE, each folder's own reference."
    return click.option(name, type=options.PATH, is_flag=False, flag_value="reference", metavar="FILE", help=text)


_common = options.combined(
    click.argument("paths", metavar="FILE...", nargs=-1, required=True, type=options.PATH),
    click.option(
        "--classifier",
        type=options.choice(*_CLASSIFIERS),
        default="default",
        metavar="NAME",
        help=f"The default model, or one of the paper's: {', '.join(_CLASSIFIERS[1:])}.",
    ),
    click.option(
        "--resample",
        type=options.choice("none", "smote", "tomek"),
        default="none",
        help="Balance the training rows.",
    ),
    click.option("--grid", is_flag=True, help="Tune the classifier by grid search, on the training rows."),
    click.option(
        "--features",
        type=options.choice("votes", "all"),
        help="What the paper's classifiers see: the votes (the default), or also confidences and competition.",
    ),
    options.rewrite,
    options.output,
)


@click.group("consensus", short_help="Learn a reference alignment from matchers' votes.")
def command() -> None:
    """Learn a reference alignment from the votes of ontology matchers.

    FILE... is one Alignment or SSSOM file for each matcher, named after it. Or give task folders, which are
    pooled: each holds such files, in itself or in systems/, and may hold a reference.rdf.
    """


@command.command("merge", cls=options.Command, short_help="Decide which of the matchers' mappings to accept.")
@click.option("--votes", callback=_quorum, metavar="N|majority", help="Accept by a plain count of votes.")
@click.option(
    "--labels", type=options.PATH, metavar="FILE", help="Learn from this partial reference or yes/no table."
)
@options.judge
@_reference_option("--oracle", "Take the answers from this reference, not from a judge.")
@click.option("--model", type=options.PATH, help="Use a model that `train` saved: its folder or its file.")
@click.option(
    "--agents",
    nargs=2,
    type=options.PATH,
    metavar="ONTOLOGY1 ONTOLOGY2",
    help="Let two agents test the candidates on the individuals that they share.",
)
@click.option("--overlap", type=float, metavar="RATE", help="Accept a tested pair from this Jaccard overlap (0.5).")
@options.link
@options.transport
@options.loading
@_reference_option("--reference", "Score the result against this reference; it decides nothing.")
@_common
def merge(**given: Any) -> None:
    """Decide which of the matchers' mappings to accept. With no labels, a competition-aware vote decides.

    \b
    Examples:
      ostend consensus merge systems/*.rdf --out merged
      ostend consensus merge systems/*.rdf --ask 50 --out asked
      ostend consensus merge systems/*.rdf --agents cmt.ttl ekaw.ttl --link local-name
    """
    from ..agents.consensus import AgentCheck, run_merge
    from ..reports.interactive.judge import TerminalJudge

    if given["judge"] and (given["oracle"] or not given["ask"]):
        raise click.UsageError("--judge needs --ask N, and takes the place of --oracle")
    judge = given["judge"] or (TerminalJudge() if given["ask"] and not given["oracle"] else None)
    if getattr(judge, "labeller", "") == "person" and not given["out"]:
        raise click.UsageError("--ask saves each answer at once, so it needs --out DIR")
    if not given["agents"] and (given["overlap"] is not None or given["link"] != "iri"):
        raise click.UsageError("--link and --overlap need --agents ONTOLOGY1 ONTOLOGY2")
    agents = given["agents"] and AgentCheck(
        given["agents"][0],
        given["agents"][1],
        link=given["link"],
        transport=given["transport"],
        loading=options.loading_from(given),
        **({} if given["overlap"] is None else {"overlap": given["overlap"]}),
    )
    result = run_merge(
        **_shared(given),
        **{name: given[name] for name in ("votes", "labels", "oracle", "model")},
        ask=given["ask"] or 0,
        judge=judge,
        agents=agents,
    )
    _finish(result, given)


@command.command("cv", cls=options.Command, short_help="Cross-validate a model against a reference.")
@_reference_option("--reference", "The reference alignment.")
@click.option("--folds", type=click.IntRange(2), default=10, metavar="N", help="The number of folds (10).")
@click.option("--by-task", is_flag=True, help="Hold out one task folder at a time, in place of folds.")
@_common
def cv(**given: Any) -> None:
    """Decide each mapping with a model that never saw its label, and score the decisions as OAEI does.

    \b
    Examples:
      ostend consensus cv systems/*.rdf --reference reference.rdf
      ostend consensus cv conference-*/ --classifier adaboost --resample smote --grid
    """
    from ..agents.consensus import run_cv

    _finish(run_cv(**_shared(given), folds=given["folds"], by_task=given["by_task"]), given)


@command.command("train", cls=options.Command, short_help="Save a model for use on other tasks.")
@_reference_option("--reference", "The reference alignment.")
@_common
def train(**given: Any) -> None:
    """Train on tasks that have a reference, and save the model in --out DIR.

    \b
    Example:
      ostend consensus train fma-nci/ --out model
      ostend consensus merge fma-snomed/ --model model
    """
    from ..agents.consensus import run_train

    if not given["out"]:
        raise click.UsageError("train needs --out DIR, to save the model in")
    _finish(run_train(**_shared(given)), given)


def _shared(given: Mapping[str, Any]) -> dict[str, Any]:
    from ..consensus.recipes import Recipe

    recipe = Recipe(given["classifier"], given["resample"], given["grid"], given["features"])
    return {name: given[name] for name in ("paths", "reference", "rewrites", "out", "seed")} | {"recipe": recipe}


def _finish(result: Mapping[str, Any], given: Mapping[str, Any]) -> None:
    from ..reports.results.consensus import show

    options.finish(result, given["as_json"], lambda: show(result, given["out"]))
