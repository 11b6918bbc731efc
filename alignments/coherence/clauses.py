"""Axioms as clauses over numbered atoms, as in a hypertableau. Each ontology's names are kept apart by its side."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from typing import NamedTuple

from ...ontologies.model.concepts import (
    TOP,
    And,
    AtLeast,
    AtMost,
    Bottom,
    Concept,
    DataSome,
    DataValue,
    HasSelf,
    HasValue,
    Named,
    Not,
    OneOf,
    Only,
    Or,
    Role,
    Some,
    Top,
    negation,
    normal_form,
)
from ...ontologies.model.literals import (
    ANY_LITERAL,
    BOOLEAN,
    DATE_TIME,
    DECIMAL,
    DOUBLE,
    FLOAT,
    STRING,
    DataOneOf,
    DataRange,
    Datatype,
    value_space,
)
from ...ontologies.model.relations import DataProperty
from ...ontologies.model.tbox import TBox
from .trail import Trail

THING, NOTHING = 0, 1
_DISJOINT_SPACES = (BOOLEAN, DATE_TIME, DECIMAL, DOUBLE, FLOAT, STRING)


class RoleRestriction(NamedTuple):
    """A role is a number, and its inverse is that number with the last bit flipped."""

    number: int
    role: int
    filler: int


class Clauses:
    """Every change goes on the `trail`, which can undo it."""

    def __init__(self) -> None:
        self.trail = Trail()
        self.implications: dict[int, list[int]] = defaultdict(list)
        """For an atom, those that it implies alone."""
        self.rules: dict[int, list[tuple[frozenset[int], tuple[int, ...]]]] = defaultdict(list)
        """Each (body, head), listed under one atom of its body. The whole body implies some atom of the head."""
        self.covers: list[tuple[int, ...]] = []
        """The disjunctions that hold of everything."""
        self._opposites: dict[int, set[int]] = defaultdict(set)
        self._groups: dict[int, list[frozenset[int]]] = defaultdict(list)
        """For an atom, its groups of three or more pairwise disjoint atoms."""
        self._fellow_premises: dict[int, set[int]] = defaultdict(set)
        self._requiring: dict[int, list[int]] = defaultdict(list)
        """For a role, the atoms of its `at_least` restrictions."""
        self._limiting: dict[int, list[int]] = defaultdict(list)
        """For a role, the atoms of its `only` and `at_most` restrictions."""
        self._active: set[int] = {NOTHING}
        self.parents: dict[int, list[int]] = defaultdict(list)
        """Each role's asserted superproperties."""
        self._children: dict[int, list[int]] = defaultdict(list)
        self.domains: dict[int, list[int]] = defaultdict(list)
        self.at_least: dict[int, RoleRestriction] = {}
        self.at_most: dict[int, RoleRestriction] = {}
        self.only: dict[int, RoleRestriction] = {}
        self.composite: set[int] = set()
        """The roles that are transitive or contain a chain."""
        self.counted: dict[int, None] = {}
        """The roles, without their direction, whose successors some restriction counts."""
        self._new_implications: list[tuple[int, int]] = []
        self._changed_atoms: set[int] = set()
        self.changed_roles: set[int] = set()
        self._atoms: dict[Hashable, int] = {"thing": THING, "nothing": NOTHING}
        self._roles: dict[tuple[int, Role | DataProperty], int] = {}
        self._defined: dict[Hashable, None] = {}
        self._above: dict[int, frozenset[int]] = {}
        self.disjoint(self._atom(space) for space in _DISJOINT_SPACES)

    def take_changes(self) -> tuple[list[tuple[int, int]], set[int], set[int]]:
        """Since the last call: the new implications, and the atoms and the roles of which more now follows."""
        changes = self._new_implications, self._changed_atoms, self.changed_roles
        self._new_implications, self._changed_atoms, self.changed_roles = [], set(), set()
        return changes

    def is_active(self, atoms: set[int]) -> bool:
        """Whether more may follow from them than their `implications`. A required successor needs a limit to."""
        has_limits = bool(self.only or self.at_most)
        return not self._active.isdisjoint(atoms) or (has_limits and not self.at_least.keys().isdisjoint(atoms))

    def clash(self, atoms: set[int]) -> bool:
        """Whether two of the atoms are disjoint."""
        return any(not self._opposites[atom].isdisjoint(atoms) for atom in self._opposites.keys() & atoms) or any(
            len(group & atoms) > 1 for atom in self._groups.keys() & atoms for group in self._groups[atom]
        )

    def excluded_by(self, atoms: set[int]) -> set[int]:
        """The other atoms that are disjoint from one of these."""
        groups = (group for atom in self._groups.keys() & atoms for group in self._groups[atom])
        return set[int]().union(*map(self._opposites.__getitem__, self._opposites.keys() & atoms), *groups) - atoms

    def combining_with(self, atoms: set[int]) -> set[int]:
        """The other atoms from which more may follow together with these: by a rule, or through a successor."""
        required = {role for atom in self.at_least.keys() & atoms for role in self.above(self.at_least[atom].role)}
        limited = self.below(
            table[atom].role for table in (self.only, self.at_most) for atom in table.keys() & atoms
        )
        found = set[int]().union(
            *map(self._fellow_premises.__getitem__, self._fellow_premises.keys() & atoms),
            *(self._limiting.get(role, ()) for role in required),
            *(self._requiring.get(role, ()) for role in limited),
        )
        return found - atoms

    def add_tbox(self, side: int, tbox: TBox) -> None:
        for sub, sup in tbox.inclusions:
            self.include(side, sub, side, sup)
        for group in tbox.disjoint:
            self.disjoint(self.implied(side, normal_form(concept)) for concept in group)
        for steps, head in tbox.role_inclusions:
            if len(steps) == 1:
                self.include_role(self.role(side, steps[0]), self.role(side, head))
            else:
                self.composite.add(self.role(side, head))
                self.include_ends(side, steps, side, head)
        for sub, sup in tbox.data_inclusions:
            self.include_role(self.role(side, DataProperty(sub)), self.role(side, DataProperty(sup)))
        for property_ in tbox.functional:
            self.clause([THING], [self._restriction(self.at_most, 1, self.role(side, property_), THING)])
        for iri, range_ in tbox.data_ranges:
            self.add_domain(self.role(side, DataProperty(iri)) ^ 1, self._values(range_))

    def include(self, side: int, sub: Concept, other_side: int, sup: Concept) -> None:
        """C ⊑ D, both in normal form."""
        self._include(side, sub, self.implying(other_side, sup))

    def include_role(self, sub: int, sup: int) -> None:
        for inverse in (0, 1):
            self.trail.append(self.parents[sub ^ inverse], sup ^ inverse)
            self.trail.append(self._children[sup ^ inverse], sub ^ inverse)
        self.changed_roles.update((sub, sub ^ 1))
        self._forget_above(sub)
        self.trail.record(self._forget_above, sub)

    def _forget_above(self, role: int) -> None:
        for each in self.below((role, role ^ 1)) if self._above else ():
            self._above.pop(each, None)

    def include_ends(self, side: int, steps: tuple[Role, ...], other_side: int, head: Role) -> None:
        """What r₁ ∘ … ∘ rₙ ⊑ s says about the two ends of the chain."""
        for path, end in ((steps[::-1], head), ([step.inverted() for step in steps], head.inverted())):
            start: Concept = TOP
            for step in path:
                start = Some(step, start)
            self.include(side, start, other_side, Some(end, TOP))

    def add_domain(self, role: int, atom: int) -> None:
        self.trail.append(self.domains[role], atom)
        self.changed_roles.update((role, role ^ 1))

    def disjoint(self, atoms: Iterable[int]) -> None:
        group = frozenset(atoms)
        for atom in group:
            if len(group) == 2:
                self.trail.add(self._opposites[atom], min(group - {atom}))
            else:
                self.trail.append(self._groups[atom], group)
            self.trail.add(self._active, atom)
        self._changed_atoms |= group

    def clause(self, body: Iterable[int], head: Iterable[int]) -> None:
        conditions, cases = frozenset(body) - {THING} or frozenset({THING}), tuple(head) or (NOTHING,)
        key = min(conditions, key=lambda atom: (len(self.rules.get(atom, ())), atom))
        if len(conditions) == len(cases) == 1:
            self.trail.append(self.implications[key], cases[0])
            self._new_implications.append((key, cases[0]))
        elif len(conditions) == 2 and cases == (NOTHING,):
            self.disjoint(conditions)
        else:
            if key == THING:
                self.trail.append(self.covers, cases)
            else:
                self.trail.append(self.rules[key], (conditions, cases))
            for atom in conditions:
                self.trail.add(self._active, atom)
                for other in conditions - {atom}:
                    self.trail.add(self._fellow_premises[atom], other)
            self._changed_atoms.add(key)

    def role(self, side: int, property_: Role | DataProperty) -> int:
        if isinstance(property_, Role) and property_.inverse:
            return self.role(side, property_.inverted()) ^ 1
        return self._roles.setdefault((side, property_), 2 * len(self._roles))

    def above(self, role: int) -> frozenset[int]:
        """The role and all its superproperties."""
        if role not in self._above:
            self._above[role] = frozenset(_reachable([role], self.parents))
        return self._above[role]

    def below(self, roles: Iterable[int]) -> set[int]:
        """The roles and all their subproperties."""
        return _reachable(roles, self._children)

    def some(self, role: int, filler: int = THING, count: int = 1) -> int:
        return self._restriction(self.at_least, count, role, filler)

    def implying(self, side: int, concept: Concept) -> int:
        """An atom whose members are all in the concept."""
        match concept:
            case Top():
                return THING
            case Named() | OneOf():
                return self._atom((side, concept))
            case Some(role, filler) | AtLeast(_, role, filler):
                count = concept.count if isinstance(concept, AtLeast) else 1
                return self.some(self.role(side, role), self.implying(side, filler), count)
            case HasValue(role, individual):
                return self.implying(side, Some(role, OneOf((individual,))))
            case Only(role, filler):
                return self._restriction(self.only, 0, self.role(side, role), self.implying(side, filler))
            case AtMost(count, role, filler):
                return self._restriction(self.at_most, count, self.role(side, role), self.implied(side, filler))
            case DataValue(iri, literal):
                return self.implying(side, DataSome(iri, DataOneOf((literal,))))
            case DataSome(iri, range_, count):
                return self.some(self.role(side, DataProperty(iri)), self._values(range_), count)
            case Not(DataSome(iri, range_, count)):
                role = self.role(side, DataProperty(iri))
                return self._restriction(self.at_most, count - 1, role, self._values(range_))
        atom = self._atom((side, concept))
        if self._is_first((atom, "implying")):
            match concept:
                case And(operands):
                    for operand in operands:
                        self.clause([atom], [self.implying(side, operand)])
                case Or(operands):
                    self.clause([atom], [self.implying(side, operand) for operand in operands])
                case Not(operand):
                    self.clause([atom, self.implied(side, operand)], [])
                case HasSelf(role):
                    for direction in (role, role.inverted()):
                        self.clause([atom], [self.some(self.role(side, direction))])
                case Bottom():
                    self.clause([atom], [])
        return atom

    def implied(self, side: int, concept: Concept) -> int:
        """An atom that holds all the concept's members."""
        if isinstance(concept, Top | Named | OneOf | HasSelf):
            return self.implying(side, concept)
        atom = self._atom((side, concept, "implied"))
        if self._is_first(atom):
            self._include(side, concept, atom)
        return atom

    def _include(self, side: int, sub: Concept, atom: int) -> None:
        match sub:
            case Bottom():
                pass
            case Or(operands):
                for operand in operands:
                    self._include(side, operand, atom)
            case Some(role, filler):
                self._include_holders(self.role(side, role), self.implied(side, filler), atom)
            case HasValue(role, individual):
                self._include(side, Some(role, OneOf((individual,))), atom)
            case DataValue(iri, literal):
                self._include(side, DataSome(iri, DataOneOf((literal,))), atom)
            case DataSome(iri, range_, 1):
                self._include_holders(self.role(side, DataProperty(iri)), self._values(range_), atom)
            case _:
                # What cannot be derived of an individual moves to the head: A ⊓ ¬B ⊑ C is A ⊑ C ⊔ B.
                parts = sub.operands if isinstance(sub, And) else (sub,)
                moved = [part for part in parts if _needs_negation(part)]
                body = [self.implied(side, part) for part in parts if part not in moved]
                body += [self.implied(side, Some(p.role, p.filler)) for p in moved if isinstance(p, AtLeast)]
                self.clause(body, [atom, *(self.implying(side, negation(part)) for part in moved)])
                if moved:  # The same in Horn form, for a class that states those very parts. It needs no cases.
                    self.clause([*body, *(self.implying(side, part) for part in moved)], [atom])

    def _include_holders(self, role: int, filler: int, atom: int) -> None:
        """∃r.F ⊑ A is F ⊑ ∀r⁻.A."""
        if filler == THING:
            self.add_domain(role, atom)
        else:
            self.clause([filler], [self._restriction(self.only, 0, role ^ 1, atom)])

    def _values(self, range_: DataRange) -> int:
        """Ranges are told apart only by the kind of value that they hold."""
        if range_ == Datatype(ANY_LITERAL):
            return THING
        atom = self._atom(range_)
        if self._is_first(atom):
            match range_:
                case Datatype(iri):
                    self.clause([atom], [self._atom(value_space(iri))])
                case DataOneOf(literals):
                    self.clause([atom], sorted({self._atom(value_space(each.datatype)) for each in literals}))
        return atom

    def _restriction(self, table: dict[int, RoleRestriction], count: int, role: int, filler: int) -> int:
        restriction = RoleRestriction(count, role, filler)
        atom = self._atom((id(table), restriction))
        if self.trail.put(table, atom, restriction):
            if table is not self.at_least:
                self.trail.add(self._active, atom)
            self.trail.append((self._requiring if table is self.at_least else self._limiting)[role], atom)
            if table is self.at_most and filler != THING:
                self.trail.add(self._active, filler)
            if table is self.at_most or (table is self.at_least and count > 1):
                self.trail.put(self.counted, role & ~1)
        return atom

    def _atom(self, key: Hashable) -> int:
        if (atom := self._atoms.get(key)) is None:
            self.trail.put(self._atoms, key, atom := len(self._atoms))
        return atom

    def _is_first(self, key: Hashable) -> bool:
        return self.trail.put(self._defined, key)


def _reachable(starts: Iterable[int], edges: Mapping[int, list[int]]) -> set[int]:
    found = set(starts)
    pending = list(found)
    while pending:
        new = set(edges.get(pending.pop(), ())) - found
        found |= new
        pending += new
    return found


def _needs_negation(concept: Concept) -> bool:
    return isinstance(concept, Not | Only | AtLeast | AtMost) or (
        isinstance(concept, DataSome) and concept.count > 1
    )
