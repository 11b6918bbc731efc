"""What follows for one individual from a set of atoms. Every conclusion is sound; some may be missed.

Each atom has a context, which inherits the conclusions of its parents' contexts. A new clause sends only the
difference down to the heirs, so the work in all is about the size of the hierarchy's transitive closure. Rules with
several premises are looked at only in a context that has just gained one.

Horn clauses, successors and functional roles are followed in full. Reasoning by cases is what makes OWL
intractable, so it is bounded. A case is assumed together with only those of a context's atoms that bear on it,
which lets many contexts share it.
"""

from collections import OrderedDict, defaultdict, deque
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from .clauses import NOTHING, THING, Clauses

_DEPTHS = (1500, 500)
"""Cases go one deep while at most the first number of disjunctions is open in all, and two deep to the second."""
_MOST_DISJUNCTIONS = 12
"""How many of its open disjunctions a context tries."""
_MOST_CASES = 16
"""A wider disjunction, such as a union of all the elements, is tried in full only in the context of its premise."""
_CASES, _CASES_PER_ENTITY = 1500, 0.5
"""Past this many cases in all, a disjunction is narrowed only by what each of its atoms says alone."""
_EDGES, _EDGES_PER_ENTITY = 5000, 5
"""Restrictions can combine into exponentially many kinds of successor. Past this many, no new kind is followed."""

_Disjunction = tuple[frozenset[int], tuple[int, ...]]
"""Its premises, and its cases."""


class _Edge(NamedTuple):
    """A successor that is reached by all these roles and is in all these fillers."""

    roles: frozenset[int]
    fillers: frozenset[int]


@dataclass(eq=False, slots=True)
class Context:
    """An individual of which only some atoms, or one edge, are assumed. Its dicts are ordered sets."""

    atoms: set[int]
    edge: _Edge | None = None
    depth: int = 0
    """How many cases deep it is."""
    heirs: dict["Context", None] = field(default_factory=dict)
    """The contexts of which all that holds here holds too."""
    users: dict["Context", bool] = field(default_factory=dict)
    """Those that have it as a case, with True, or as a successor."""

    @property
    def is_empty(self) -> bool:
        return NOTHING in self.atoms


class Saturation:
    """`size` is the number of classes and properties, which sets the allowances."""

    def __init__(self, clauses: Clauses, size: int) -> None:
        self._clauses, self._trail = clauses, clauses.trail
        self._most_cases, self._most_edges = _CASES + _CASES_PER_ENTITY * size, _EDGES + _EDGES_PER_ENTITY * size
        self._cases: list[Context] = []
        self._edges: list[Context] = []
        self._depth: int | None = None
        self._known: dict[tuple[object, Context], tuple[int, set[int]]] = {}
        self._contexts: dict[Hashable, Context] = {}
        self._with_edge: dict[int, list[Context]] = defaultdict(list)
        self._gains: dict[Context, set[int]] = {}
        """The atoms that a context has not yet passed on to its heirs."""
        self._to_pass_on: deque[Context] = deque()
        self._to_examine: deque[Context] = deque()
        self._waiting: set[Context] = set()
        self._to_split: list[OrderedDict[Context, list[_Disjunction]]] = [OrderedDict() for _ in (0, *_DEPTHS)]
        """By depth, the contexts with open disjunctions."""
        self.work = 0
        """How many steps it has taken, which says how long the same would take again."""
        self._thing = self.context(THING)

    def context(self, atom: int) -> Context:
        """Its conclusions are there once `run` has ended."""
        if atom in self._contexts:
            return self._contexts[atom]
        # Depth first, so that each context copies finished parents. A hierarchy may be too deep for recursion.
        path = [self._opened(atom)]
        while path:
            context, own, parents = path[-1]
            if (new := next((each for each in parents if each not in self._contexts), None)) is not None:
                path.append(self._opened(new))
                continue
            path.pop()
            for parent in (*self._clauses.implications.get(own, ()), THING):
                self._derive(context, parent)
        return self._contexts[atom]

    def run(self) -> Iterator[tuple[Context, set[int]]]:
        """Apply the clauses added since the last run. Yields contexts with atoms that they have just gained."""
        self._take_in_changes()
        self._known.clear()
        while self._to_pass_on or self._reason():
            self.work += 1
            if not self._to_pass_on:
                continue
            gained = self._gains.pop(context := self._to_pass_on.popleft())
            for heir in context.heirs:
                self._add(heir, gained)
            if is_active := self._clauses.is_active(gained):
                self._schedule(context)
            for user, is_case in context.users.items():
                if is_active or is_case:
                    self._schedule(user)
            yield context, gained

    def undo_to(self, length: int) -> None:
        """Go back to when the trail had this length, and nothing was left to do."""
        for pending in (self._gains, self._to_pass_on, self._to_examine, self._waiting, *self._to_split):
            pending.clear()
        self._clauses.take_changes()
        self._trail.undo_to(length)

    def _reason(self) -> bool:
        """Examine one context, or else try the cases of one, the deepest first. False if nothing is left."""
        if self._to_examine:
            self._waiting.remove(context := self._to_examine.popleft())
            self._examine(context)
            return True
        if self._depth is None:
            count = sum(map(len, self._to_split[0].values()))
            self._depth = sum(count <= most for most in _DEPTHS)
        for contexts in reversed(self._to_split):
            if contexts:
                context, disjunctions = contexts.popitem(last=False)
                self._split(context, disjunctions, is_assuming=context.depth < self._depth)
                return True
        return False

    def _take_in_changes(self) -> None:
        implications, atoms, roles = self._clauses.take_changes()
        for sub, sup in implications:
            if sub in self._contexts:
                self._derive(self._contexts[sub], sup)
        pending = [self._contexts[atom] for atom in sorted(atoms) if atom in self._contexts]
        pending += (each for role in sorted(self._clauses.below(roles)) for each in self._with_edge.get(role, ()))
        seen = set(pending)
        for context in pending:
            self._schedule(context)
            pending += (heir for heir in context.heirs if heir not in seen)
            seen.update(context.heirs)

    def _opened(self, atom: int) -> tuple[Context, int, Iterator[int]]:
        required = self._clauses.at_least.get(atom)
        edge = required and _Edge(frozenset({required.role}), frozenset({required.filler}))
        context = self._create(atom, Context({atom}, edge))
        return context, atom, iter(self._clauses.implications.get(atom, ()))

    def _create(self, key: Hashable, context: Context) -> Context:
        self._trail.put(self._contexts, key, context)
        for role in context.edge.roles if context.edge else ():
            self._trail.append(self._with_edge[role], context)
        self._schedule(context)
        return context

    def _schedule(self, context: Context) -> None:
        if context not in self._waiting:
            self._waiting.add(context)
            self._to_examine.append(context)

    def _derive(self, context: Context, atom: int) -> None:
        if atom not in context.atoms:
            self._inherit(context, self.context(atom))

    def _inherit(self, heir: Context, context: Context) -> None:
        if self._trail.put(context.heirs, heir):
            self._add(heir, context.atoms)

    def _add(self, context: Context, atoms: set[int]) -> None:
        if NOTHING in context.atoms or not (new := {NOTHING} if NOTHING in atoms else atoms - context.atoms):
            return
        context.atoms |= new
        self._trail.record(context.atoms.difference_update, tuple(new))
        if context in self._gains:
            self._gains[context] |= new
        else:
            self._gains[context] = new
            self._to_pass_on.append(context)

    def _examine(self, context: Context) -> None:
        """Draw the conclusions that no single parent gives."""
        clauses, atoms = self._clauses, context.atoms
        if context.is_empty:
            return
        if clauses.clash(atoms):
            self._derive(context, NOTHING)
            return
        disjunctions: list[_Disjunction] = []
        for atom in sorted(clauses.rules.keys() & atoms):
            for body, head in clauses.rules[atom]:
                if body <= atoms and atoms.isdisjoint(head):
                    if len(head) == 1:
                        self._derive(context, head[0])
                    else:
                        disjunctions.append((body, head))
        if context.edge:
            self._follow(context, context.edge)
        self._combine_restrictions(context)
        most = None if context is self._thing else _MOST_DISJUNCTIONS
        disjunctions += ((frozenset(), head) for head in clauses.covers[:most] if atoms.isdisjoint(head))
        if disjunctions:
            self._to_split[context.depth][context] = disjunctions[:most]

    def _split(self, context: Context, disjunctions: list[_Disjunction], *, is_assuming: bool) -> None:
        """Add what holds in every possible case of each disjunction."""
        atoms = context.atoms
        in_full = [
            len(head) <= _MOST_CASES or context is self._contexts.get(min(body, default=THING))
            for body, head in disjunctions
        ]
        heads = [
            [atom for atom in head if self._is_possible(context, atom, is_watched=is_full)]
            for (_, head), is_full in zip(disjunctions, in_full, strict=True)
        ]
        said = [
            (body, set[int]().union(*(self._contexts[atom].atoms for atom in head)) - atoms)
            for (body, _), head in zip(disjunctions, heads, strict=True)
            if is_assuming
        ]
        for place, head in enumerate(heads):
            if is_assuming and len(head) > 1 and (in_full[place] or len(head) <= _MOST_CASES):
                cases = [self._case(context, atom, said[:place] + said[place + 1 :]) for atom in head]
            else:
                cases = [self._contexts[atom] for atom in head]
            possible = [case.atoms for case in cases if not case.is_empty]
            for atom in sorted(set.intersection(*possible) - atoms) if possible else [NOTHING]:
                self._derive(context, atom)

    def _is_possible(self, context: Context, atom: int, *, is_watched: bool) -> bool:
        case = self.context(atom)
        if is_watched:
            self._watch(context, case, is_case=True)
        return not case.is_empty and self._of_case(Clauses.excluded_by, case).isdisjoint(context.atoms)

    def _case(self, context: Context, atom: int, others: Sequence[tuple[frozenset[int], set[int]]]) -> Context:
        """The atom, with all that bears on it in the context.

        `others` are the context's other disjunctions, each as its premises and all that its cases say.
        """
        core, case = frozenset({atom}), self._contexts[atom]
        while not case.is_empty:
            excluded = self._of_case(Clauses.excluded_by, case)
            more = (excluded & context.atoms) or (self._of_case(Clauses.combining_with, case) & context.atoms)
            more = more or {each for body, said in others if not excluded.isdisjoint(said) for each in body}
            if more <= case.atoms:
                break
            if (core := core | more) not in self._contexts:
                if len(self._cases) >= self._most_cases:
                    break
                self._trail.append(self._cases, self._conjunction(core, context.depth + 1))
            self._watch(context, case := self._contexts[core], is_case=True)
        return case

    def _of_case(self, find: Callable[[Clauses, set[int]], set[int]], case: Context) -> set[int]:
        """Remembered until the case or the clauses change, since many contexts ask it."""
        known = self._known.get((find, case))
        if known is None or known[0] != len(case.atoms):
            known = self._known[find, case] = len(case.atoms), find(self._clauses, case.atoms)
        return known[1]

    def _conjunction(self, core: frozenset[int], depth: int = 0) -> Context:
        if core not in self._contexts:
            context = self._create(core, Context(set(), depth=depth))
            for atom in sorted(core):
                self._derive(context, atom)
        return self._contexts[core]

    def _watch(self, user: Context, context: Context, *, is_case: bool) -> None:
        if not self._trail.put(context.users, user, is_case) and is_case:
            context.users[user] = True

    def _follow(self, context: Context, edge: _Edge) -> None:
        """Add what having this successor says about an individual."""
        successor, roles = self._successor(edge, context), self._roles(edge)
        domains = [atom for role in roles for atom in self._clauses.domains.get(role, ())]
        forced = [NOTHING] if successor.is_empty else self._forced_on_predecessor(roles, successor.atoms)
        for atom in sorted({*domains, *forced}):
            self._derive(context, atom)

    def _roles(self, edge: _Edge) -> frozenset[int]:
        return frozenset().union(*map(self._clauses.above, edge.roles))

    def _successor(self, edge: _Edge, user: Context) -> Context:
        ranges = (atom for role in self._roles(edge) for atom in self._clauses.domains.get(role ^ 1, ()))
        core = edge.fillers.union(ranges) - {THING}
        successor = self._conjunction(core) if len(core) > 1 else self.context(min(core, default=THING))
        self._watch(user, successor, is_case=False)
        return successor

    def _combine_restrictions(self, context: Context) -> None:
        """∃r.A ⊓ ∀r.B ⊑ ∃r.(A ⊓ B), and under ≤1 r, ∃r.A ⊓ ∃r.B ⊑ ∃r.(A ⊓ B)."""
        clauses, atoms = self._clauses, context.atoms
        universals = [clauses.only[atom] for atom in clauses.only.keys() & atoms]
        limits = [clauses.at_most[atom] for atom in sorted(clauses.at_most.keys() & atoms)]
        if not universals and not limits:
            return
        edges: dict[int, list[tuple[_Edge, int]]] = defaultdict(list)
        """For each role, the edges along it, with their counts."""

        def require(edge: _Edge, count: int) -> None:
            for role in self._roles(edge):
                edges[role].append((edge, count))

        limited = {limit.role for limit in limits}
        by_role: dict[int, tuple[list[int], bool]] = {}
        for count, role, filler in map(clauses.at_least.__getitem__, sorted(clauses.at_least.keys() & atoms)):
            if role not in by_role:
                above = clauses.above(role)
                by_role[role] = [only.filler for only in universals if only.role in above], bool(limited & above)
            pushed, is_limited = by_role[role]
            if pushed or is_limited:
                edge = _Edge(frozenset((role,)), frozenset((filler, *pushed)))
                if is_limited:
                    require(edge, count)
                if pushed:
                    self._require(context, edge)
        for most, role, filler in limits:
            counted = [
                (edge, count)
                for edge, count in edges.get(role, ())
                if filler == THING or filler in self._successor(edge, context).atoms
            ]
            if any(count > most for _, count in counted):
                self._derive(context, NOTHING)
            elif most == 1 and len(counted) > 1:
                roles, fillers = zip(*(edge for edge, _ in counted), strict=True)
                require(merged := _Edge(frozenset().union(*roles), frozenset().union(*fillers)), 1)
                self._require(context, merged)

    def _require(self, context: Context, edge: _Edge) -> None:
        if edge not in self._contexts and len(self._edges) < self._most_edges:
            self._trail.append(self._edges, self._create(edge, Context(set(), edge)))
        if edge in self._contexts:
            self._inherit(context, self._contexts[edge])

    def _forced_on_predecessor(self, roles: Iterable[int], successor: Collection[int]) -> set[int]:
        """The atoms that a successor forces on its predecessor, through restrictions on the inverse roles."""
        clauses = self._clauses
        back = {role ^ 1 for role in roles}
        universals = [clauses.only[atom] for atom in clauses.only.keys() & successor]
        found = {filler for _, role, filler in universals if role in back}
        for limit in (clauses.at_most[atom] for atom in sorted(clauses.at_most.keys() & successor)):
            # The successor has at most one such neighbour, so what it requires of one holds of the predecessor.
            if limit.number == 1 and limit.role in back and limit.filler == THING:
                for atom in sorted(clauses.at_least.keys() & successor):
                    _, role, filler = clauses.at_least[atom]
                    if limit.role in clauses.above(role):
                        found |= {filler, clauses.some(role ^ 1)}
                        found.update(only.filler for only in universals if only.role in clauses.above(role))
        return found
