"""Loading what a society's file names: the learner's parts, the game, the repair rule, members and judges."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ..agents.settings import Settings
from ..base import plugins
from ..base.errors import InputError, located
from ..base.judges import Judge
from .baselines.memoriser import Memoriser
from .baselines.tree import Tree
from .environment.world import World
from .judged import JudgedMember
from .learning.agent import Agent
from .member import Member
from .rules import GAMES, REPAIRS, Game, Repair, as_offered
from .seat import Seat
from .spec import AgentGroup, Spec

MEMBERS: dict[str, type[Member]] = {"ostend": Agent, "tree": Tree, "memoriser": Memoriser}
Kind = tuple[str, Callable[[], Member]]
"""What a kind of member is called, and what makes one."""


@dataclass(frozen=True, slots=True)
class SocietyParts:
    settings: Settings
    game: Game
    repair: Repair
    kinds: Mapping[str, list[Kind]]
    """For each group that runs in this process, the kinds of member that its agents take in turn."""

    def seat(self, name: str, group: AgentGroup, world: World, folder: Path | None) -> Seat:
        view, has_rule = world.view(group, name), self.repair is not as_offered
        return Seat(name, group, view, self.settings, world.seed, world.spec.teachers, has_rule, folder)

    def kind_of(self, group: AgentGroup, agent: str) -> Kind:
        kinds, number = self.kinds[group.name], int(agent.removeprefix(group.name) or 1)
        return kinds[(number - 1) % len(kinds)]


def load_parts(spec: Spec, judges: Mapping[str, Judge] = {}) -> SocietyParts:
    """`judges` are those that are known by a plain name. Raises InputError for a name that does not load."""
    with located("proposers, selector or questions"):
        settings = Settings(
            link=spec.link,
            language=spec.language,
            threshold=spec.threshold,
            max_labels=spec.max_labels,
            proposers=tuple(spec.proposers),
            selector=spec.selector,
            questions=spec.questions,
        )
    with located("game"):
        game = plugins.load("games", spec.game, GAMES)
    with located("repair"):
        repair = plugins.load("repairs", spec.repair, REPAIRS)
    local = [group for group in spec.population if not group.jids]
    # Two classes of one name, such as two partials of a class, must not share a measure.
    named = plugins.distinctly_named([group.member for group in local])
    kinds = {group.name: _kinds(group, members, judges) for group, members in zip(local, named, strict=True)}
    return SocietyParts(settings, game, repair, kinds)


def _kinds(group: AgentGroup, members: list[plugins.Part], judges: Mapping[str, Judge]) -> list[Kind]:
    if group.judge is not None:
        with located("judge"):
            return [("judge", partial(JudgedMember, plugins.load("judges", group.judge, judges), group.ask))]
    with located("member"):
        return [(plugins.short_name(part).rpartition(":")[2], _maker(part)) for part in members]


def _maker(part: plugins.Part) -> Callable[[], Member]:
    maker = plugins.load("members", part, MEMBERS)
    if isinstance(maker, type) and not issubclass(maker, Member):
        raise InputError(f"{maker.__name__} is not a subclass of ostend.Member")
    return maker
