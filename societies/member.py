"""The interface of an agent in a society. docs/societies.md describes it for users."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from random import Random
from typing import Any, ClassVar

import numpy as np

from ..base.errors import OstendError
from ..base.wording import excerpt
from ..ontologies.index import Bits
from ..ontologies.model.concepts import Concept
from .environment.views import AgentView
from .learning.trust import Witness
from .seat import Labels, Seat
from .spec import AgentGroup


class MemberError(OstendError):
    """A member of a society raised an error, or broke the rules of its interface."""


class Nonsense(Exception):
    """A member's answer breaks the interface. The text completes "the member …"."""


class Member:
    """An agent in a society. Subclass it, and write `learn` and `holds`; the other methods have defaults.

    An individual is a number that only this member uses. ostend turns what the member says into messages, and
    calls it with what others say. It is made with no arguments, and can use `name`, `individuals`, `rng`,
    `features` and `card` from `begin` on.

    >>> class Parrot(ostend.Member):
    ...     def begin(self):
    ...         self.heard = {}
    ...     def learn(self, word, labels):
    ...         self.heard.setdefault(word, {}).update(labels)
    ...     def holds(self, word, individual):
    ...         return self.heard.get(word, {}).get(individual, False)
    >>> ostend.society(world="library.ttl", words="Novel", agents=3, games=200, member=Parrot).success > 0.9
    True
    """

    seat: Seat
    on_demand: ClassVar[bool] = False
    """True if asking is costly, as it is of a person. `holds` is then called only for a claim that is made, and
    may give None for "cannot tell". `extension` must give what is known so far, and the member is not scored."""

    def begin(self) -> None:
        """Called once, when the member has its seat."""

    def learn(self, word: str, labels: Labels) -> None:
        """Take labels: the member's own sample, or a peer's report or lesson."""
        raise NotImplementedError("write the method learn")

    def holds(self, word: str, individual: int) -> bool | None:
        """Whether the member calls the individual by the word. Asking must not change the member.

        It is also asked about held-out individuals, which have facts but no name.
        """
        raise NotImplementedError("write the method holds")

    def disagree(self, word: str, individual: int, peer: str) -> None:
        """A game about this individual has failed, and `learn` has been given the labels that the peer sent."""

    def testify(self, word: str, individual: int, peer: str) -> Iterable[Mapping[int, bool] | Witness]:
        """The sets of labels that it is ready to pass on after a failed game. By default, its own sample.

        If the society has a repair rule, that chooses among them. None goes to the same peer twice.
        """
        return [self.seat.seen[word]] if word in self.seat.seen else []

    def wants_lesson(self, word: str, peer: str) -> bool:
        """Whether to ask for a lesson from a peer that is nearer to the word's origin. By default, only for a
        word that the member has neither seen nor been taught."""
        return word not in self.seat.hops

    def describe(self, word: str) -> str | Concept | None:
        """What it means by the word, for the logs and the page. A class expression is also exported."""
        return None

    def extension(self, word: str) -> Bits:
        """`holds` for every individual at once. Override it if there is a quicker way."""
        return np.array([truth(self.holds(word, at)) for at in range(len(self.seat.view.scope.origins))], np.bool_)

    def rests_on(self, word: str) -> int | None:
        """How many labels the meaning rests on, if not all that the member was given."""
        return None

    def state(self) -> Any:
        """What a checkpoint must hold, as JSON can. By default it is every attribute, pickled and sealed."""
        from .saved_state import pickled

        return pickled(self)

    def restore(self, state: Any) -> None:
        """Go back to what `state` gave. It is called after `begin`."""
        from .saved_state import unpickled

        vars(self).update(unpickled(self, state))

    @cached_property
    def name(self) -> str:
        return self.seat.name

    @cached_property
    def group(self) -> AgentGroup:
        return self.seat.group

    @cached_property
    def view(self) -> AgentView:
        return self.seat.view

    @cached_property
    def individuals(self) -> Sequence[int]:
        """Those that games can be about."""
        return np.flatnonzero(self.seat.view.scope.topics).tolist()

    @cached_property
    def rng(self) -> Random:
        """Draw only from this, so that the same seed gives the same run."""
        return Random(f"member {self.seat.seed} {self.seat.name}")

    def features(self, individual: int) -> frozenset[str]:
        """Its classes, links and values in the member's own terms: `Milk`, `eats some Plant`, `legs value 4`."""
        return self.seat.view.features[individual]

    def card(self, individual: int) -> str:
        """Its name and facts, as a person or a language model would be shown them."""
        cards = self.seat.view.cards
        return "\n  ".join([cards.name(individual), *cards.facts(individual)])


def truth(answer: object) -> bool:
    """What `holds` gave, where None counts as no."""
    if answer is None or isinstance(answer, bool | np.bool_):
        return bool(answer)
    raise Nonsense(f"gave {excerpt(repr(answer))} from holds, and not True, False or None")
