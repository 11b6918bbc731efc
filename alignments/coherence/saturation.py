"""What follows for one individual from a set of atoms. Every conclusion is sound; some may be missed.

It follows Horn clauses, successors and functional roles in full, and tries the cases of a few disjunctions at once.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from .clauses import THING, Clauses, RoleRestriction

_NESTED_CASES = 2
_MOST_CASES = 12
"""A wider disjunction is only narrowed by disjointness."""


@dataclass(eq=False, slots=True)
class Context:
    """An individual of which only some atoms are assumed."""

    atoms: frozenset[int]
    assumed_in: "Context | None" = None
    """For one case of a disjunction, the context that has the disjunction."""
    depth: int = 0
    is_empty: bool = False
    users: dict["Context", None] = field(default_factory=dict)
    """The contexts to look at again when this one changes, as an ordered set."""


@dataclass(slots=True)
class _Successors:
    """Some successors, with all the roles that lead to them."""

    roles: frozenset[int]
    fillers: set[int]
    count: int
    context: Context | None = None


class Saturation:
    def __init__(self, clauses: Clauses) -> None:
        self._clauses = clauses
        self._contexts: dict[object, Context] = {}
        self._holding: dict[int, dict[Context, None]] = defaultdict(dict)
        self._pending: deque[Context] = deque()
        self._queued: set[Context] = set()
        self._before: dict[Context, tuple[frozenset[int], bool]] = {}
        self._created: list[object] = []

    def context(self, atoms: Iterable[int]) -> Context:
        """Its conclusions are there once `run` has ended."""
        core = frozenset(atoms) | {THING}
        return self._contexts.get(core) or self._create(core, Context(core))

    def run(self) -> Iterator[Context]:
        """Apply the clauses added since the last run, and yield each context whose conclusions change."""
        clauses = self._clauses
        atoms = set(clauses.changed_atoms)
        for role in clauses.below(clauses.changed_roles):
            atoms.update(clauses.requiring.get(role, ()))
        clauses.changed_atoms.clear()
        clauses.changed_roles.clear()
        self._schedule(context for atom in sorted(atoms) for context in self._holding.get(atom, ()))
        while self._pending:
            context = self._pending.popleft()
            self._queued.discard(context)
            if context.is_empty:
                continue
            found = self._conclusions(context)
            if found is None or len(found) > len(context.atoms):
                self._before.setdefault(context, (context.atoms, context.is_empty))
                if found is None:
                    context.is_empty = True
                else:
                    for atom in found - context.atoms:
                        self._holding[atom][context] = None
                    context.atoms = frozenset(found)
                self._schedule(context.users)
                yield context

    def commit(self) -> None:
        self._clauses.commit()
        self._before.clear()
        self._created.clear()

    def roll_back(self) -> None:
        for context, (atoms, is_empty) in self._before.items():
            for atom in context.atoms - atoms:
                del self._holding[atom][context]
            context.atoms, context.is_empty = atoms, is_empty
        for key in self._created:
            context = self._contexts.pop(key)
            context.is_empty = True  # Older contexts may still list it as a user, and it is then skipped.
            for atom in context.atoms:
                del self._holding[atom][context]
        self._pending.clear()
        self._queued.clear()
        self._clauses.roll_back()
        self.commit()

    def saved(self) -> Callable[[], None]:
        """A function that brings back the present conclusions, once the clauses are back to what they are now."""
        contexts = dict(self._contexts)
        states = [(each, each.atoms, each.is_empty, dict(each.users)) for each in contexts.values()]
        holding = {atom: dict(holders) for atom, holders in self._holding.items()}

        def restore() -> None:
            self._contexts = dict(contexts)
            self._holding = defaultdict(dict, {atom: dict(holders) for atom, holders in holding.items()})
            for context, atoms, is_empty, users in states:
                context.atoms, context.is_empty, context.users = atoms, is_empty, dict(users)
            self._pending.clear()
            self._queued.clear()
            self.commit()

        return restore

    def _create(self, key: object, context: Context) -> Context:
        self._contexts[key] = context
        self._created.append(key)
        for atom in context.atoms:
            self._holding[atom][context] = None
        self._schedule([context])
        return context

    def _schedule(self, contexts: Iterable[Context]) -> None:
        for context in contexts:
            if context not in self._queued:
                self._queued.add(context)
                self._pending.append(context)

    def _conclusions(self, context: Context) -> set[int] | None:
        """None for a contradiction."""
        atoms = set(context.atoms)
        if outer := context.assumed_in:
            if outer.is_empty:
                return None
            atoms |= outer.atoms
        while True:
            disjunctions = self._close(atoms)
            size = len(atoms)
            if disjunctions is None or not self._follow_edges(context, atoms):
                return None
            if len(atoms) == size and not self._try_cases(context, atoms, disjunctions):
                return None
            if len(atoms) == size:
                return atoms

    def _close(self, atoms: set[int]) -> list[tuple[int, ...]] | None:
        """Apply the clauses, and give the disjunctions that stay open."""
        rules, groups = self._clauses.rules, self._clauses.groups
        taken: dict[int, int] = {}
        new, waiting = list(atoms), []
        while new:
            for atom in new:
                waiting += rules.get(atom, ())
                for group in groups.get(atom, ()):
                    if taken.setdefault(group, atom) != atom:
                        return None
            new, unmet = [], []
            for body, head in waiting:
                if not atoms.isdisjoint(head):
                    continue
                if body <= atoms:
                    if len(head) > 1:
                        head = tuple(a for a in head if not any(group in taken for group in groups.get(a, ())))
                    if not head:
                        return None
                    if len(head) == 1:
                        atoms.add(head[0])
                        new.append(head[0])
                        continue
                unmet.append((body, head))
            waiting = unmet
        return [head for body, head in waiting if body <= atoms]

    def _try_cases(self, context: Context, atoms: set[int], disjunctions: list[tuple[int, ...]]) -> bool:
        """Add what holds in every possible case of a disjunction. False if one has no possible case."""
        for head in disjunctions if context.depth < _NESTED_CASES else ():
            if len(head) <= _MOST_CASES:
                possible = [case.atoms for atom in head if not (case := self._case(context, atom)).is_empty]
                if not possible:
                    return False
                atoms |= frozenset.intersection(*possible)
        return True

    def _case(self, context: Context, atom: int) -> Context:
        key = context, atom
        case = self._contexts.get(key) or self._create(key, Context(frozenset({atom}), context, context.depth + 1))
        case.users[context] = context.users[case] = None
        return case

    def _follow_edges(self, context: Context, atoms: set[int]) -> bool:
        """Add what the required successors say about this individual. False if one cannot exist."""
        clauses = self._clauses
        required = [clauses.at_least[atom] for atom in sorted(atoms & clauses.at_least.keys())]
        if not required:
            return True
        edges = [_Successors(clauses.above(role), {filler}, count) for count, role, filler in required]
        universals = [clauses.only[atom] for atom in atoms & clauses.only.keys()]
        for edge in edges:
            self._place(edge, context, universals)
        for limit in (clauses.at_most[atom] for atom in sorted(atoms & clauses.at_most.keys())):
            counted = [e for e in edges if limit.role in e.roles and e.context and limit.filler in e.context.atoms]
            if any(edge.count > limit.number for edge in counted):
                return False
            if limit.number == 1 and len(counted) > 1:
                roles = frozenset().union(*(edge.roles for edge in counted))
                edges.append(merged := _Successors(roles, set().union(*(edge.fillers for edge in counted)), 1))
                self._place(merged, context, universals)
        for edge in edges:
            assert edge.context is not None
            if edge.context.is_empty:
                return False
            atoms.update(atom for role in edge.roles for atom in clauses.domains.get(role, ()))
            atoms |= self._implied_by_successor(edge.roles, edge.context.atoms)
        return True

    def _place(self, edge: _Successors, context: Context, universals: list[RoleRestriction]) -> None:
        """Give the successors their context: their fillers, the roles' ranges, and what `only` demands."""
        ranges = (atom for role in edge.roles for atom in self._clauses.domains.get(role ^ 1, ()))
        pushed = (filler for _, role, filler in universals if role in edge.roles)
        edge.context = self.context((*edge.fillers, *ranges, *pushed))
        edge.context.users[context] = None

    def _implied_by_successor(self, roles: frozenset[int], successor: frozenset[int]) -> set[int]:
        """The atoms that a successor forces on its predecessor, through restrictions on the inverse roles."""
        clauses = self._clauses
        back = {role ^ 1 for role in roles}
        universals = [clauses.only[atom] for atom in successor & clauses.only.keys()]
        found = {filler for _, role, filler in universals if role in back}
        for limit in (clauses.at_most[atom] for atom in successor & clauses.at_most.keys()):
            # The successor has at most one such neighbour, so what it requires of one holds of the predecessor.
            if limit.number == 1 and limit.role in back and limit.filler == THING:
                for _, role, filler in (clauses.at_least[atom] for atom in successor & clauses.at_least.keys()):
                    if limit.role in clauses.above(role):
                        found |= {filler, clauses.some(role ^ 1)}
                        found.update(only.filler for only in universals if only.role in clauses.above(role))
        return found
