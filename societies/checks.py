"""A test that anybody's member keeps the rules of its interface."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from random import Random

from . import checkpoints
from .environment.world import World, load_ontologies
from .member import Member, MemberError
from .parts import load_parts
from .player import Player
from .society import Society
from .spec import Spec
from .toml_files import validated

_GAMES = 120


def check_member(member: str | Callable[[], Member]) -> None:
    """Raise an `OstendError` that names the fault, if a member does not keep the rules of `Member`.

    The member plays in a small society with its own kind, one of ostend's, a liar and a pupil, in which a meaning
    changes and an agent joins. It must answer without error, learn from its labels, give the same run for the same
    seed, be unchanged by `holds`, and go on from a checkpoint as if it had not stopped.

    Args:
        member: A subclass of `Member`, a function that makes one, or its name as `module:name`.

    Examples:
        >>> ostend.check_member("tree")
    """
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        (folder / "world.ttl").write_text(_small_world())
        spec = _spec(member)
        ontologies, parts = load_ontologies(spec, folder.joinpath, cache=False), load_parts(spec)
        first, again, asked, resumed = (Society(World(spec, 0, ontologies), parts) for _ in range(4))

        def fault(what: str) -> MemberError:
            return MemberError(f"the member {parts.kinds['a'][0][0]} {what}")

        first.advance(0)
        if not any(
            player.members or player.on_demand for player in first.players.values() if player.group.name == "a"
        ):
            raise fault("calls nothing by a word, even after it has seen members; does holds use what learn kept?")
        halves = [_played(first, _GAMES // 2)]
        (file := folder / checkpoints.CHECKPOINT).write_text(checkpoints.saved(first, {}, [], 0))
        halves.append(_played(first, _GAMES))
        if halves != [_played(again, _GAMES // 2), _played(again, _GAMES)]:
            raise fault(
                "plays otherwise with the same seed; draw only from self.rng, and keep nothing in its class"
            )
        _played(asked, _GAMES // 2)
        players = [
            player for player in asked.players.values() if isinstance(player, Player) and not player.on_demand
        ]
        if not all(player.is_consistent() for player in players) or _played(asked, _GAMES) != halves[1]:
            raise fault("changes when it is asked, or its holds and extension disagree")
        checkpoints.restore(resumed, file)
        if _played(resumed, _GAMES) != halves[1]:
            raise fault("plays otherwise after a checkpoint; state must give all that restore needs")


def _played(society: Society, game: int) -> tuple[list[str], object]:
    """What is said from now up to that game, and what each member then means."""
    society.messages = said = []
    society.advance(game)
    meant = society.definitions.items()
    return said, {
        (name, each.word, each.definition, each.covered.tobytes()) for name, own in meant for each in own.values()
    }


def _spec(member: object) -> Spec:
    keys = {
        "world": "world.ttl",
        "meanings": {"First": "A and not B", "Second": "C or r some A"},
        "member": member,
        "agents": 3,
        "liars": 1,
        "sample": 0.3,
        "games": _GAMES,
        "max_labels": 20,
        "groups": [{"name": "seer", "member": "ostend", "sample": 1}, {"name": "pupil", "sample": 0}],
        "changes": [{"at": 80, "word": "First", "meaning": "B"}, {"at": 40, "join": 1}],
    }
    return validated(Spec, keys, "check_member")


def _small_world() -> str:
    rng, lines = Random(0), ["@prefix : <urn:ostend:check#> ."]
    for number in range(50):
        classes = ", ".join(f":{name}" for name in ("Item", *(each for each in "ABC" if rng.random() < 0.4)))
        lines.append(f":i{number} a {classes} ; :r :i{rng.randrange(50)} ; :size {rng.randrange(4)} .")
    return "\n".join(lines)
