from pathlib import Path

import click

from . import options


@click.command(
    "experiment", cls=options.Command, short_help="Sweep dialogues or societies over seeds and conditions."
)
@click.argument("spec", metavar="SPEC.toml")
@click.option("--workers", type=click.IntRange(1, 1024), metavar="N", help="Use this many cores, not all.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on the Dask cluster with this scheduler.")
@options.output
def command(
    spec: str, workers: int | None, scheduler: str | None, out: Path | None, seed: int, as_json: bool
) -> None:
    """Run a dialogue or a society for each combination that SPEC.toml lists, and write tables and figures.

    They go to results/SPEC unless --out names a folder. The same command resumes an interrupted experiment.
    --seed is added to each of the file's seeds.

    \b
    A file may hold, for example:
      scenarios = ["restaurant", "generated"]
      seeds = 20
      learner = ["default", "paper"]
      noise = [0, 0.1]

    \b
    Or, for a society:
      society = "my-society.toml"
      [sweep]
      agents = [5, 20, 40]

    \b
    One experiment ships with ostend:
      ostend experiment choice-of-examples
    """
    from ..base.errors import OstendError
    from ..reports.progress import live_runs
    from ..reports.results.experiments import show_experiment
    from ..reports.terminal import notify
    from ..scenarios import run_experiment

    if workers and scheduler:
        raise click.UsageError("--workers is for this machine; a cluster uses all the workers that it has.")
    folder = out or Path("results", Path(spec).stem)
    try:
        with live_runs(quiet=as_json) as progress:
            result = run_experiment(
                spec, folder, seed=seed, workers=workers, scheduler=scheduler, announce=notify, progress=progress
            )
    except KeyboardInterrupt:
        notify(f"The runs that ended are kept in {folder}, and the same command resumes.")
        raise
    options.finish(result, as_json, lambda: show_experiment(result, folder))
    if result["failed"] == result["runs"]:
        raise OstendError(f"every run failed, most often because: {next(iter(result['errors']))}")
