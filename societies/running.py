"""Running a society from its file to its result, or on from where it stopped."""

import time
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..agents.settings import Transport
from ..base import plugins
from ..base.errors import InputError, located
from ..base.files import write_atomically
from ..runs.folder import TRACE, TRANSCRIPT, RunFolder, claim
from . import checkpoints
from .environment.world import World
from .results.measures import Measures
from .results.outputs import Outputs
from .results.result import SocietyResult
from .schema import GameObserver, Measured, Measurements
from .society import Society, Wire
from .spec import Spec, read_spec

if TYPE_CHECKING:
    from ..agents.xmpp.accounts import Account

CHECKPOINT_SECONDS = 5.0
PLAYING_TO_SAVING = 20
"""The least ratio of their times, so a large society saves less often."""
_GAMES_A_FLUSH = 1000


def run_society(
    spec: Spec | str | Path,
    *,
    seed: int = 0,
    changes: Mapping[str, Any] = {},
    transport: Transport = "memory",
    account: "Account | None" = None,
    out: str | Path | None = None,
    observe: GameObserver | None = None,
    locate: Callable[[str], Path] | None = None,
    **loading: Any,
) -> SocietyResult:
    """Run the society of a file, with `changes` to the keys at its top.

    `locate` finds the files that it names. By default they are looked for from its own folder.
    """
    began = time.perf_counter()
    place, base = ("the society", Path()) if isinstance(spec, Spec) else (spec, Path(spec).parent)
    spec = spec.changed(changes) if isinstance(spec, Spec) else read_spec(spec, changes)
    if seed < 0:
        raise InputError(f"the seed must be 0 or more, not {seed}")
    with _wire(transport, account) as wire:
        with located(place):
            world = World(spec, seed, locate or base.joinpath, **loading)
            society = Society(world, wire)
            measures = Measures(society)
        inputs = {"ontology": [file for source in world.distinct_sources for file in source.kb.sources]}
        defaults = {name: field.default for name, field in Spec.model_fields.items() if not field.is_required()}
        settings = defaults | spec.table | {"reasoner": loading.get("reasoner")}
        settings = plugins.stored_settings(settings, spec.parts.values())
        with claim(out, "society", settings, inputs, seed, defaults) as folder:
            if folder.result is not None:
                return SocietyResult(folder.result, folder.path)
            return _Simulation(society, measures, folder, observe or (lambda *_: None), began).finish()


def _wire(transport: Transport, account: "Account | None") -> AbstractContextManager[Wire | None]:
    if transport == "xmpp":
        from ..agents.xmpp import Network

        return Network(account)
    if transport != "memory":
        raise InputError(f"the transport must be xmpp or memory, not {transport!r}")
    return nullcontext()


class _Simulation:
    def __init__(
        self, society: Society, measures: Measures, folder: RunFolder, observe: GameObserver, began: float
    ) -> None:
        self._society, self._measures, self._folder, self._observe = society, measures, folder, observe
        self._began = began
        self._curves: list[Measurements] = []
        self._next_checkpoint = time.perf_counter() + CHECKPOINT_SECONDS
        if folder.path is not None:
            society.messages = []
            self._resume(folder.path)

    def finish(self) -> SocietyResult:
        society, spec = self._society, self._society.world.spec
        if not self._curves:
            society.advance(0)
            self._measure()
        while society.game < spec.games:
            stops = (society.game - society.game % step + step for step in (spec.interval, _GAMES_A_FLUSH))
            society.advance(min(spec.games, *stops))
            if society.game % spec.interval == 0 or society.game == spec.games:
                self._measure()
            self._flush()
        self._flush()
        outputs = Outputs(society, self._measures.scorer)
        if self._folder.path is not None:
            self._folder.write(outputs.files())
        summary = outputs.result(self._curves, time.perf_counter() - self._began)
        result = SocietyResult(summary, self._folder.path, files=outputs.files)
        self._folder.finish(result)
        if self._folder.path is not None:
            (self._folder.path / checkpoints.CHECKPOINT).unlink(missing_ok=True)
        return result

    def _measure(self) -> None:
        values = self._measures.take()
        self._curves.append({"game": self._society.game, **values})
        self._society.events.append(Measured(game=self._society.game, values=values))

    def _flush(self) -> None:
        society, path = self._society, self._folder.path
        if path is not None and society.messages is not None:
            self._folder.journal(TRANSCRIPT).append(society.messages)
            self._folder.journal(TRACE).append(event.model_dump_json() for event in society.events)
            society.messages.clear()
        society.events.clear()
        if path is not None and (now := time.perf_counter()) >= self._next_checkpoint:
            sizes = {name: (path / name).stat().st_size for name in (TRANSCRIPT, TRACE)}
            state = checkpoints.saved(society, sizes, self._curves, now - self._began)
            write_atomically(path / checkpoints.CHECKPOINT, state)
            self._next_checkpoint = now + max(CHECKPOINT_SECONDS, PLAYING_TO_SAVING * (time.perf_counter() - now))
        self._observe(society.game, society.world.spec.games, self._curves[-1])

    def _resume(self, path: Path) -> None:
        sizes: Mapping[str, int] = {}
        if (path / checkpoints.CHECKPOINT).exists():
            checkpoint = checkpoints.restore(self._society, path / checkpoints.CHECKPOINT)
            sizes, self._curves = checkpoint.sizes, checkpoint.curves
            self._began -= checkpoint.seconds
        checkpoints.rewind_logs(path, sizes)
