"""The definitions of closed-world semantics, on plain sets, one individual at a time."""

import operator
from dataclasses import dataclass

from ostend.ontologies.model import concepts as c
from ostend.ontologies.model import literals as lit

_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


@dataclass
class Facts:
    types: set  # (individual, class)
    links: set  # (subject, property, object)
    values: set  # (subject, property, literal)

    def fillers(self, individual, role):
        pairs = ((o, s) if role.inverse else (s, o) for s, p, o in self.links if p == role.iri)
        return {second for first, second in pairs if first == individual}

    def holds(self, x, concept):
        match concept:
            case c.Top() | c.Bottom():
                return concept == c.TOP
            case c.Named(iri):
                return (x, iri) in self.types
            case c.Not(operand):
                return not self.holds(x, operand)
            case c.And(operands) | c.Or(operands):
                return (all if isinstance(concept, c.And) else any)(self.holds(x, part) for part in operands)
            case c.Some(role, filler) | c.Only(role, filler):
                quantifier = any if isinstance(concept, c.Some) else all
                return quantifier(self.holds(y, filler) for y in self.fillers(x, role))
            case c.AtLeast(count, role, filler) | c.AtMost(count, role, filler):
                found = sum(self.holds(y, filler) for y in self.fillers(x, role))
                return found >= count if isinstance(concept, c.AtLeast) else found <= count
            case c.HasValue(role, individual):
                return individual in self.fillers(x, role)
            case c.HasSelf(role):
                return x in self.fillers(x, role)
            case c.OneOf(individuals):
                return x in individuals
            case c.DataValue(iri, literal):
                return any((s, p, _value(v)) == (x, iri, _value(literal)) for s, p, v in self.values)
            case c.DataSome(iri, range_, count):
                return len({_value(v) for s, p, v in self.values if (s, p) == (x, iri) and _in(v, range_)}) >= count


def _value(literal):
    return lit.value_space(literal.datatype), lit.value_of(literal)


def _in(literal, range_):
    space, value = _value(literal)
    match range_:
        case lit.DataNot(operand):
            return not _in(literal, operand)
        case lit.DataAnd(operands) | lit.DataOr(operands):
            return (all if isinstance(range_, lit.DataAnd) else any)(_in(literal, part) for part in operands)
        case lit.DataOneOf(literals):
            return (space, value) in map(_value, literals)
        case lit.Datatype(iri, facets):
            if iri != lit.ANY_LITERAL and lit.value_space(iri) != space:
                return False
            if iri in lit.INTEGER_BOUNDS and (value % 1 or not lit.INTEGER_BOUNDS[iri][0] <= value):
                return False
            return all(
                len(literal.lexical) <= lit.value_of(facet.bound)
                if facet.operator == "maxLength"
                else _COMPARISONS[facet.operator](value, lit.value_of(facet.bound))
                for facet in facets
            )
