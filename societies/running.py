"""Running a society from its file to its result, or on from where it stopped."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..agents.settings import Transport
from ..base import plugins
from ..base.errors import InputError, located
from ..base.files import write_atomically
from ..base.judges import Judge
from ..base.wording import printable
from ..ontologies.knowledge_base import Source
from ..runs.folder import TRACE, TRANSCRIPT, RunFolder, claim, read_manifest, write_record
from . import checkpoints
from .apart.convener import Convener, convened
from .environment.world import World, load_ontologies
from .member import MemberError
from .parts import load_parts
from .player import Silent
from .results.measures import Measures
from .results.outputs import Outputs
from .results.result import SocietyResult
from .schema import GameObserver, Measured, Measurements
from .society import Society, Wire
from .spec import Spec, read_spec

if TYPE_CHECKING:
    from ..agents.xmpp.accounts import Account
    from ..agents.xmpp.calls import Login

FAULT = "member-fault.txt"
CHECKPOINT_SECONDS = 5.0
PLAYING_TO_SAVING = 20
"""A run plays for at least this many times as long as its last checkpoint took, so a large society saves seldom."""
_GAMES_A_FLUSH = 1000


def run_society(
    spec: Spec | str | Path,
    *,
    seed: int = 0,
    changes: Mapping[str, Any] = {},
    transport: Transport = "memory",
    account: "Account | None" = None,
    login: "Login | None" = None,
    judges: Mapping[str, Judge] = {},
    out: str | Path | None = None,
    observe: GameObserver | None = None,
    locate: Callable[[str], Path] | None = None,
    **loading: Any,
) -> SocietyResult:
    """Run the society of a file, with `changes` to the keys at its top.

    `locate` finds the files that it names. By default they are looked for from its own folder. `account` is for
    the transport "xmpp", and `login` for reaching members that run apart. `judges` can be named in the file.
    """
    began = time.perf_counter()
    place, base = ("the society", Path()) if isinstance(spec, Spec) else (spec, Path(spec).parent)
    spec = spec.changed(changes) if isinstance(spec, Spec) else read_spec(spec, changes)
    if seed < 0:
        raise InputError(f"the seed must be 0 or more, not {seed}")
    if spec.jids and login is None:
        raise InputError(
            f"{place}: members run apart, so the society needs an XMPP account: --jid, or `login` in Python"
        )
    with ExitStack() as stack:
        wire = stack.enter_context(_wire("memory" if spec.jids else transport, account))
        with located(place):
            parts = load_parts(spec, judges)
            ontologies = load_ontologies(spec, locate or base.joinpath, **loading)

        def measured(convener: Convener | None) -> Measures:
            with located(place):
                world = World(spec, seed, ontologies, convener and convener.outside)
                return Measures(Society(world, parts, wire, convener))

        # A bad file is refused before the folder is made, and a wrong folder before any member is called.
        measures = None if spec.jids else measured(None)
        files = [file for source in dict.fromkeys(ontologies.values()) for file in source.kb.sources]
        folder = stack.enter_context(_claimed(out, spec, seed, files, loading.get("reasoner")))
        if folder.result is not None:
            return SocietyResult(folder.result, folder.path)
        if measures is None:
            assert login
            convener = stack.enter_context(convened(spec, seed, ontologies, login, folder.path))
            measures = measured(convener)
            convener.keep(folder.path)
        return _Simulation(measures.society, measures, folder, observe or (lambda *_: None), began).finish()


@contextmanager
def _claimed(
    out: str | Path | None, spec: Spec, seed: int, files: list[Source], reasoner: str | None
) -> Iterator[RunFolder]:
    """A folder refuses a member whose code has changed, unless a member's fault stopped the run.

    That lets its author mend the member and go on. The file FAULT marks such a run.
    """
    defaults = {name: field.default for name, field in Spec.model_fields.items() if not field.is_required()}
    settings = plugins.stored_settings(defaults | spec.table | {"reasoner": reasoner}, spec.parts.values())
    code = plugins.stored_settings({}, dict.fromkeys(spec.members)).get("plugin_code", [])
    is_mended = out is not None and Path(out, FAULT).exists() and Path(out, "run.json").exists()
    settings["member_code"] = read_manifest(Path(out or "")).settings.get("member_code", []) if is_mended else code
    with claim(out, "society", settings, {"ontology": files}, seed, defaults | {"member_code": []}) as folder:
        if is_mended and folder.path is not None:
            manifest = read_manifest(folder.path)
            manifest.settings["member_code"] = code
            write_record(folder.path / "run.json", manifest)
            (folder.path / FAULT).unlink()
        try:
            yield folder
        except MemberError as error:
            if folder.path is not None:
                write_atomically(folder.path / FAULT, f"{printable(str(error))}\n")
            raise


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
            society.messages, society.folder = [], folder.path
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
        outputs = Outputs(society, self._measures.scorer)
        self._flush()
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
            try:
                state = checkpoints.saved(society, sizes, self._curves, now - self._began)
            except Silent as silent:
                society.lose(silent.name)
                return self._flush()
            write_atomically(path / checkpoints.CHECKPOINT, state)
            self._next_checkpoint = now + max(CHECKPOINT_SECONDS, PLAYING_TO_SAVING * (time.perf_counter() - now))
        return self._observe(society.game, society.world.spec.games, self._curves[-1])

    def _resume(self, path: Path) -> None:
        sizes: Mapping[str, int] = {}
        if (path / checkpoints.CHECKPOINT).exists():
            checkpoint = checkpoints.restore(self._society, path / checkpoints.CHECKPOINT)
            sizes, self._curves = checkpoint.sizes, checkpoint.curves
            self._began -= checkpoint.seconds
        checkpoints.rewind_logs(path, sizes)
