"""Societies, scenarios and experiments. Each is described by a TOML file, or by keywords."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from .agents.settings import Transport
from .keywords import Loading, ScenarioKeywords, loading_in, settings_of, takes
from .reports.interactive.judge import TerminalJudge
from .runs.results import Result
from .scenarios.experiments.sweep import run_experiment
from .scenarios.results import ExperimentResult
from .scenarios.running import run_scenario
from .societies.results.result import SocietyResult
from .societies.running import run_society
from .societies.schema import GameObserver
from .societies.spec import Spec, read_spec
from .societies.toml_files import validated

if TYPE_CHECKING:
    from .agents.xmpp.calls import Login


def society(
    spec: str | Path | None = None,
    *,
    seed: int = 0,
    transport: Transport = "memory",
    out: str | Path | None = None,
    observe: GameObserver | None = None,
    login: Mapping[str, Any] | None = None,
    **keys: Any,
) -> SocietyResult:
    """Simulate many agents that play games and teach each other their words.

    Args:
        spec: A society's TOML file. With none, the keywords describe the whole society.
        seed: The seed of every random choice.
        transport: "memory" or "xmpp". The result is the same.
        out: A folder to store the run in. The same call resumes it, or gives its result again.
        observe: Is told the game, the last game and the latest measures, as the run goes.
        login: The XMPP account from which to call [members that run apart](societies.md#members-that-run-apart):
            `jid` and `password`, and any of `server`, `ca_file`, `keys`, `fingerprints` and `timeout`.
        **keys: Any [key of the file](societies.md), and any setting for loading. A measure, a rule or a judge may
            be a function, and a `member` may be a class.

    Examples:
        >>> def crowd(society):
        ...     return len(society.agents)
        >>> result = ostend.society(world="library.ttl", words="Novel", agents=3, games=60, measures=[crowd])
        >>> result.to_frame()["crowd"].iloc[-1]
        np.float64(3.0)
    """
    changes = {key: value for key, value in keys.items() if key not in Loading.__annotations__}
    described, changes = (validated(Spec, changes, "the society"), {}) if spec is None else (spec, changes)
    jids = (described if isinstance(described, Spec) else read_spec(described, changes)).jids
    return run_society(
        described,
        seed=seed,
        changes=changes,
        transport=transport,
        login=_login(jids, **login) if login is not None and jids else None,
        judges={"terminal": TerminalJudge()},
        out=out,
        observe=observe,
        **loading_in(keys),
    )


def _login(
    peers: list[str],
    /,
    jid: str,
    password: str,
    server: str | None = None,
    ca_file: str | Path | None = None,
    keys: str | Path | None = None,
    fingerprints: Mapping[str, str] = {},
    timeout: float = 120,
) -> "Login":
    from .agents.xmpp.accounts import account
    from .agents.xmpp.calls import Login

    own = account(jid, password, server, Path(ca_file) if ca_file else None)
    return Login.of(own, peers, Path(keys) if keys else None, map("=".join, fingerprints.items()), timeout)


@takes(ScenarioKeywords)
def scenario(
    name: str | Path,
    *,
    step: str | None = None,
    changes: Mapping[str, Any] = {},
    transport: Transport = "memory",
    out: str | Path | None = None,
    **settings: Unpack[ScenarioKeywords],
) -> Result[Any]:
    """Run a scenario that ships with ostend, or a TOML file that describes one.

    Args:
        name: The scenario's name or file.
        step: Run only this step. A lone step gives its own kind of result.
        changes: Other values for the keys of a society's file.
        transport: "memory" or "xmpp".
        out: A folder to store the run in.
        **settings: See [Settings](settings.md).

    Examples:
        >>> ostend.scenario("restaurant", step="owner-teaches").status
        'agreed'
    """
    return run_scenario(
        name,
        settings_of(settings),
        step=step,
        transport=transport,
        changes=changes,
        out=out,
        **loading_in(settings),
    )


def experiment(
    spec: str | Path | None = None,
    *,
    out: str | Path | None = None,
    seed: int = 0,
    workers: int | None = None,
    scheduler: str | None = None,
    **keys: Any,
) -> ExperimentResult:
    """Run a dialogue or a society for each combination of factors and seeds.

    Args:
        spec: An experiment's TOML file, or the name of one that ships. With none, the keywords describe it.
        out: A folder for its tables and figures. The same call resumes it.
        seed: It is added to each of the file's seeds.
        workers: How many cores to use, if not all.
        scheduler: The address of a Dask cluster to run on.
        **keys: Any [key of the file](experiments.md). A part may be a function.

    Examples:
        >>> ostend.experiment(scenarios=["academic"], seeds=1, workers=1)["failed"]
        0
    """
    return run_experiment(
        {} if spec is None else spec, out, seed=seed, changes=keys, workers=workers, scheduler=scheduler
    )
