"""Axioms as clauses over numbered atoms, as in a hypertableau. Each ontology's names are kept apart by its side."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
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

THING = 0
_DISJOINT_SPACES = (BOOLEAN, DATE_TIME, DECIMAL, DOUBLE, FLOAT, STRING)


class RoleRestriction(NamedTuple):
    """A role is a number, and its inverse is that number with the last bit flipped."""

    number: int
    role: int
    filler: int


class Clauses:
    """`roll_back` removes all that was added since the last `commit`, and `rewind` all since the last `mark`."""

    def __init__(self) -> None:
        self.rules: dict[int, list[tuple[frozenset[int], tuple[int, ...]]]] = defaultdict(list)
        """Each (body, head), listed under one atom of its body. The whole body implies some atom of the head."""
        self.groups: dict[int, list[int]] = defaultdict(list)
        """For an atom, the numbers of its groups of pairwise disjoint atoms."""
        self.parents: dict[int, list[int]] = defaultdict(list)
        """Each role's asserted superproperties."""
        self._children: dict[int, list[int]] = defaultdict(list)
        self.domains: dict[int, list[int]] = defaultdict(list)
        self.at_least: dict[int, RoleRestriction] = {}
        self.at_most: dict[int, RoleRestriction] = {}
        self.only: dict[int, RoleRestriction] = {}
        self.composite: set[int] = set()
        """The roles that are transitive or contain a chain."""
        self.counted: dict[int, bool] = {}
        """The roles, without their direction, whose successors some restriction counts."""
        self.requiring: dict[int, list[int]] = defaultdict(list)
        """For a role, the atoms of its `at_least` restrictions."""
        self.changed_atoms: set[int] = set()
        self.changed_roles: set[int] = set()
        self._atoms: dict[Hashable, int] = {"thing": THING}
        self._roles: dict[tuple[int, Role | DataProperty], int] = {}
        self._defined: dict[Hashable, bool] = {}
        self._above: dict[int, frozenset[int]] = {}
        self._undo: list[Callable[[], object]] = []
        self._committed: list[Callable[[], object]] = []
        self.disjoint(self._atom(space) for space in _DISJOINT_SPACES)

    def commit(self) -> None:
        self._committed += self._undo
        self._undo.clear()

    def mark(self) -> None:
        self._committed.clear()

    def rewind(self) -> None:
        self._undo, self._committed = self._committed, []
        self.roll_back()

    def roll_back(self) -> None:
        while self._undo:
            self._undo.pop()()
        self.changed_atoms.clear()
        self.changed_roles.clear()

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
            self._append(self.parents[sub ^ inverse], sup ^ inverse)
            self._append(self._children[sup ^ inverse], sub ^ inverse)
        self.changed_roles.update((sub, sub ^ 1))
        self._forget_above(sub)
        self._undo.append(lambda: self._forget_above(sub))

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
        self._append(self.domains[role], atom)
        self.changed_roles.update((role, role ^ 1))

    def disjoint(self, atoms: Iterable[int]) -> None:
        group = self._atom(object())
        for atom in atoms:
            self._append(self.groups[atom], group)
            self.changed_atoms.add(atom)

    def clause(self, body: Iterable[int], head: Iterable[int]) -> None:
        conditions = frozenset(body) - {THING} or frozenset({THING})
        key = min(conditions, key=lambda atom: (len(self.rules[atom]), atom))
        self._append(self.rules[key], (conditions, tuple(head)))
        self.changed_atoms.add(key)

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
        if atom not in table:
            self._set(table, atom, restriction)
            if table is self.at_least:
                self._append(self.requiring[role], atom)
            if table is self.at_most or (table is self.at_least and count > 1):
                self._set(self.counted, role & ~1, True)
        return atom

    def _atom(self, key: Hashable) -> int:
        if (atom := self._atoms.get(key)) is None:
            self._set(self._atoms, key, atom := len(self._atoms))
        return atom

    def _is_first(self, key: Hashable) -> bool:
        if key in self._defined:
            return False
        self._set(self._defined, key, True)
        return True

    def _append(self, items: list, item: object) -> None:
        items.append(item)
        self._undo.append(items.pop)

    def _set(self, table: dict, key: Hashable, value: object) -> None:
        if key not in table:
            table[key] = value
            self._undo.append(lambda: table.pop(key))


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
