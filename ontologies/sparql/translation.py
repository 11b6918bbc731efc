"""Expressions as SPARQL that gives their members on the original files, with no reasoner.

The queries use joins, UNION, MINUS and subqueries, but not EXISTS, on which engines disagree.
"""

from collections.abc import Iterable, Sequence
from itertools import count, product

from ..index.extensions import depends_on_closed_world, value_pairs
from ..model.concepts import (
    TOP,
    And,
    AtLeast,
    AtMost,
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
    conjuncts,
    negation,
    normal_form,
)
from ..model.formulas import inputs
from ..model.iris import OWL, RDF, THING
from ..model.literals import UNREADABLE, DataOneOf
from ..model.relations import Chain, Computed, DataProperty, Expression, Relation, Restricted, Union, relates_values
from ..notation import manchester
from ..reading.triples import quoted_literal
from ..vocabulary import Vocabulary
from .formulas import NoExpression
from .formulas import expression as formula_text
from .rules import Rewriter
from .terms import TermWriter, comment

Lines = list[str]

_LIST_PROPERTIES = {RDF + "first", RDF + "rest"}  # Lists hold the classes of axioms as well as data.


class Patterns:
    """The graph pattern of each expression so far, for queries on one vocabulary that share expressions."""

    def __init__(self, vocabulary: Vocabulary, defines: str | None = None) -> None:
        self._vocabulary, self._defines = vocabulary, defines
        self._known: dict[Expression, tuple[Lines, _Query]] = {}

    def add_to(self, query: "_Query", expression: Expression) -> Lines:
        """Its variables may recur in the pattern of another expression, so each needs a group of its own."""
        if expression not in self._known:
            own = _Query(self._vocabulary, self._defines)
            self._known[expression] = own.answers(expression), own
        lines, own = self._known[expression]
        query.terms.prefixes |= own.terms.prefixes
        query.omitted.update(own.omitted)
        return lines


def select_query(
    expression: Expression,
    vocabulary: Vocabulary,
    *,
    comments: Sequence[str] = (),
    defines: str | None = None,
    patterns: Patterns | None = None,
) -> str:
    """The named members as ?x, or the pairs as ?x and ?y.

    `defines` is a class that the expression has been given to. The query does not look for its stated members.
    """
    query = _Query(vocabulary)
    body = (patterns or Patterns(vocabulary, defines)).add_to(query, expression)
    head = "SELECT DISTINCT ?x ?y" if isinstance(expression, Relation) else "SELECT DISTINCT ?x"
    if not comments and depends_on_closed_world(vocabulary.index, expression):
        comments = ["Depends on the closed world."]
    return query.text([*comments, manchester(expression, vocabulary)], head, body)


def construct_query(
    rules: Sequence[tuple[str, Expression]],
    vocabulary: Vocabulary,
    *,
    comments: Sequence[str] = (),
    renamed: Sequence[tuple[str, str]] = (),
    patterns: Patterns | None = None,
) -> str:
    """A query that, for each (IRI, expression), puts the expression's members in that class or property.

    `renamed` pairs an individual's IRI with the one to write in its place.
    """
    query, patterns = _Query(vocabulary), patterns or Patterns(vocabulary)
    branches = []
    for iri, expression in rules:
        name = query.terms.iri(iri)
        bound = f"BIND({name} AS ?p)"
        if not isinstance(expression, Relation):
            bound = f"BIND({query.terms.iri(RDF + 'type')} AS ?p) BIND({name} AS ?y)"
        branches.append([comment(manchester(expression, vocabulary)), *patterns.add_to(query, expression), bound])
    body = _union(branches, "?x")
    if not renamed:
        return query.text(comments, "CONSTRUCT { ?x ?p ?y }", body)
    table = [f"({query.terms.iri(old)} {query.terms.iri(new)})" for old, new in renamed]
    body = _block("{", body)
    for end in ("?x", "?y"):
        body += _block(f"OPTIONAL {{ VALUES ({end} {end}_link) {{", table, "} }")
    body += ["BIND(COALESCE(?x_link, ?x) AS ?s)", "BIND(COALESCE(?y_link, ?y) AS ?o)"]
    return query.text(comments, "CONSTRUCT { ?s ?p ?o }", body)


def _block(opening: str, lines: Lines, closing: str = "}") -> Lines:
    if len(lines) == 1 and len(lines[0]) < 90:
        return [f"{opening} {lines[0]} {closing}"]
    return [opening, *("  " + line for line in lines), closing]


def _union(branches: list[Lines], variable: str) -> Lines:
    if len(branches) < 2:
        return branches[0] if branches else [f"VALUES {variable} {{ }}"]
    if len(branches) > 16:  # Parsers nest a run of unions as deep as it is long.
        middle = len(branches) // 2
        branches = [_union(branches[:middle], variable), _union(branches[middle:], variable)]
    return [line for n, branch in enumerate(branches) for line in _block("UNION {" if n else "{", branch)]


def _distinct(variable: str, lines: Lines) -> Lines:
    return _block(f"{{ SELECT DISTINCT {variable} WHERE {{", lines, "} }")


def _is_listable(concept: Concept) -> bool:
    """Whether a graph pattern can list the concept's members.

    If not, a pattern can list those of its complement.
    """
    match concept:
        case Top() | Only() | AtMost() | DataSome(count=0):
            return False
        case Not(operand):
            return not _is_listable(operand)
        case And(operands) | Or(operands):
            return (any if isinstance(concept, And) else all)(map(_is_listable, operands))
        case _:
            return True


class _Query:
    def __init__(self, vocabulary: Vocabulary, defines: str | None = None) -> None:
        self.vocabulary, self._defines = vocabulary, defines
        self.terms = TermWriter(vocabulary)
        self._rewriter = Rewriter(vocabulary.index, self.terms)
        self._numbers = count(1)
        self._open: dict[tuple[str, Concept], str] = {}
        self.omitted = self._rewriter.omitted

    def text(self, comments: Iterable[str], head: str, body: Lines) -> str:
        notes = list(comments)
        if self.omitted:
            names = ", ".join(map(self.vocabulary.short, sorted(self.omitted)))
            notes.append(
                f"May differ from the definition: recursive or numerous axioms were cut short for {names}."
            )
        indented = ("  " + line for line in body)
        return "\n".join([*map(comment, notes), *self.terms.prologue(), f"{head} WHERE {{", *indented, "}", ""])

    def answers(self, expression: Expression) -> Lines:
        if isinstance(expression, Relation):
            second = "isLiteral" if relates_values(expression) else "isIRI"
            lines = [*self._pairs(expression, "?x", "?y"), f"FILTER(isIRI(?x) && {second}(?y))"]
        else:
            lines = [*self._members(normal_form(expression), "?x"), "FILTER(isIRI(?x))"]
        if RDF + "rest" in self.vocabulary.index.roles:
            ends = ("?x", "?y") if isinstance(expression, Relation) else ("?x",)
            lines += [f"FILTER(!sameTerm({end}, {self.terms.iri(RDF + 'nil')}))" for end in ends]
        return lines

    def _fresh(self) -> str:
        return f"?v{next(self._numbers)}"

    def _members(self, concept: Concept, x: str) -> Lines:
        """A pattern that binds x. The concept is in normal form."""
        if not _is_listable(concept):
            return [*self._everyone(x), *self._conditions(concept, x)]
        match concept:
            case Named(iri):
                return self._instances(iri, x)
            case And():
                return self._conditions(concept, x)
            case Or(operands):
                return _distinct(x, _union([self._members(operand, x) for operand in operands], x))
            case Some(role, filler):
                y = self._fresh()
                return _distinct(x, [*self._links(x, [role], y), *self._conditions(filler, y)])
            case AtLeast(number, role, filler):
                y = self._fresh()
                fillers = [*self._links(x, [role], y), *self._conditions(filler, y), *self._first_names(y)]
                return self._counted(x, y, fillers, number)
            case HasValue(role, individual):
                return self._members(Some(role, OneOf((individual,))), x)
            case HasSelf(role):
                y = self._fresh()
                return _distinct(x, [*self._links(x, [role], y), f"FILTER(sameTerm({x}, {y}))"])
            case OneOf(individuals):
                names = dict.fromkeys(name for iri in sorted(individuals) for name in self._names(iri))
                return [f"VALUES {x} {{ {' '.join(names)} }}"]
            case DataValue(iri, literal):
                return self._members(DataSome(iri, DataOneOf((literal,))), x)
            case DataSome(iri, range_, number):
                y = self._fresh()
                columns = self.vocabulary.index.values(iri)
                doubtful = {literal.datatype for c in columns if c.space == UNREADABLE for literal in c.literals}
                test = self.terms.in_range(range_, y, doubtful)
                test = test if test == f"isLiteral({y})" else f"isLiteral({y}) && ({test})"
                spellings = self._first_spellings(x, iri, y) if number > 1 else []
                return self._counted(x, y, [*self._values(x, [iri], y), f"FILTER({test})", *spellings], number)
            case _:
                return _union([], x)

    def _conditions(self, concept: Concept, x: str) -> Lines:
        """The patterns that keep an x that is already bound only if it is a member."""
        operands = () if concept == TOP else conjuncts(concept)
        lines = [line for operand in filter(_is_listable, operands) for line in self._members(operand, x)]
        for operand in operands:
            if not _is_listable(operand):
                lines += _block("MINUS {", self._members(negation(operand), x))
        return lines

    def _counted(self, x: str, y: str, lines: Lines, number: int) -> Lines:
        if number == 1:
            return _distinct(x, lines)
        having = f"HAVING(COUNT(DISTINCT {y}) >= {number})"
        return _block(f"{{ SELECT {x} WHERE {{", lines, f"}} GROUP BY {x} {having} }}")

    def _first_names(self, x: str) -> Lines:
        """Keep one name of each individual, so that owl:sameAs does not raise a count."""
        if not self.vocabulary.index.aliases:
            return []
        other, path = self._fresh(), self._rewriter.same().replace("*", "+")
        return [f"MINUS {{ {x} {path} {other} FILTER(STR({other}) < STR({x}) || isBlank({x}) && isIRI({other})) }}"]

    def _first_spellings(self, x: str, iri: str, y: str) -> Lines:
        """Keep one spelling of each value, so that `1` and `1.0` do not count as two."""
        index = self.vocabulary.index
        if iri not in index.rules.respelt:
            return []
        other = self._fresh()
        earlier = self.terms.is_earlier_spelling(other, y, [column.space for column in index.columns[iri]])
        return _block("MINUS {", [*self._values(x, [iri], y), *self._values(x, [iri], other), f"FILTER({earlier})"])

    def _names(self, individual: str) -> list[str]:
        """Every IRI that owl:sameAs gives it, as written in the query."""
        index = self.vocabulary.index
        number = index.ids.get(individual)
        others = [] if number is None else [index.individuals[number], *self._rewriter.aliases(number)]
        return list(map(self.terms.iri, sorted({individual, *others})))

    def _not_annotated(self, x: str, properties: set[str]) -> Lines:
        """Drop the classes and properties that these properties describe, since they are no individuals."""
        described = sorted({subject for iri, subject in self.vocabulary.index.rules.annotated if iri in properties})
        return [f"MINUS {{ VALUES {x} {{ {' '.join(map(self.terms.iri, described))} }} }}"] if described else []

    def _links(self, x: str, roles: Sequence[Role], y: str) -> Lines:
        index, triple = self.vocabulary.index, f"{x} {self._rewriter.path(*roles)} {y}"
        mixed = not index.columns.keys().isdisjoint(index.roles)
        stated = [f"{{ {triple} FILTER(!isLiteral({x}) && !isLiteral({y})) }}" if mixed else f"{triple} ."]
        below = self._rewriter.narrower(roles)
        for inverse, subject in ((False, x), (True, y)):
            stated += self._not_annotated(subject, {role.iri for role in below if role.inverse == inverse})
        listed = [
            f"({other_name} {name})" if role.inverse else f"({name} {other_name})"
            for iri, first, second in index.rules.listed_links
            for role in roles
            if role.iri == iri
            for name, other_name in product(self._names(first), self._names(second))
        ]
        branches = [stated, _block(f"VALUES ({x} {y}) {{", listed)] if listed else [stated]
        for holder, required, inverse in self._rewriter.required_links(roles):
            member, other = (y, x) if inverse else (x, y)
            if lines := self._expanded(required.role.iri, holder, member):
                if isinstance(required, HasValue):
                    branches.append([*lines, *self._members(OneOf((required.individual,)), other)])
                else:
                    branches.append([*lines, f"BIND({member} AS {other})"])
        return _union(branches, x)

    def _values(self, x: str, iris: Sequence[str], y: str) -> Lines:
        branches = [[f"{x} {self._rewriter.value_path(*iris)} {y} .", *self._not_annotated(x, set(iris))]]
        for iri, holder, value in self.vocabulary.index.rules.listed_values:
            if iri in iris:
                branches.append([*self._members(OneOf((holder,)), x), f"BIND({self.terms.literal(value)} AS {y})"])
        for holder, required in self._rewriter.required_values(iris):
            if lines := self._expanded(required.property, holder, x):
                branches.append([*lines, f"BIND({self.terms.literal(required.literal)} AS {y})"])
        return _union(branches, x)

    def _instances(self, iri: str, x: str) -> Lines:
        classes = [each for each in self._rewriter.subclasses(iri) if each == iri or each != self._defines]
        rules, name = self.vocabulary.index.rules, self.terms.iri
        typed = "|".join(["a", *map(name, rules.type_properties)])
        typed = self._rewriter.from_any_name(f"({typed})" if rules.type_properties else typed)
        if rules.anonymous_types:
            typed += f"/({name(OWL + 'intersectionOf')}/{name(RDF + 'rest')}*/{name(RDF + 'first')})*"
        if len(classes) == 1:
            branches = [[f"{x} {typed} {name(iri)} ."]]
        else:
            kind = self._fresh()
            branches = [[f"VALUES {kind} {{ {' '.join(map(name, classes))} }}", f"{x} {typed} {kind} ."]]
        if own := rules.own_members.intersection(classes) | {
            member for each, member in rules.listed_members if each == iri
        }:
            branches.append(self._members(OneOf(tuple(own)), x))
        roles, data_properties = self._rewriter.domain_paths(classes)
        if roles:
            branches.append(self._links(x, roles, self._fresh()))
        if data_properties:
            branches.append(self._values(x, data_properties, self._fresh()))
        branches += filter(None, (self._expanded(*rule, x) for rule in self._rewriter.definitions(classes)))
        return branches[0] if len(branches) == len(classes) == 1 else _distinct(x, _union(branches, x))

    def _expanded(self, iri: str, condition: Concept, x: str) -> Lines:
        """A pattern for the axiom `condition` ⊑ `iri`, or no lines where expanding it again would recurse."""
        rule = (iri, condition)
        # Using an axiom twice for the same individual adds nothing.
        if self._open.get(rule) == x or not self._rewriter.may_expand(iri, recursive=rule in self._open):
            return []
        self._open[rule] = x
        lines = self._members(condition, x)
        del self._open[rule]
        return lines

    def _everyone(self, x: str) -> Lines:
        """Whatever has a class, takes part in a property, or is named as an individual by an axiom."""
        index, name, kind, other = self.vocabulary.index, self.terms.iri, self._fresh(), self._fresh()
        classes = " ".join(map(name, (THING, OWL + "NamedIndividual", *index.classes)))
        identities = [OWL + "differentFrom", *[OWL + "sameAs"] * bool(index.aliases)]
        properties = " ".join(map(name, sorted({*index.roles, *index.columns, *identities} - _LIST_PROPERTIES)))
        listed = f"{name(OWL + 'oneOf')}/{name(RDF + 'rest')}*/{name(RDF + 'first')}"
        branches = [
            [f"VALUES {kind} {{ {classes} }}", f"{x} a {kind} ."],
            [f"{x} a {kind} FILTER(isBlank({kind}))"],
            [f"VALUES {kind} {{ {properties} }}", f"{{ {x} {kind} {other} }} UNION {{ {other} {kind} {x} }}"],
            [f"{other} {name(OWL + 'hasValue')}|({listed}) {x}"],
        ]
        headers = f"MINUS {{ {x} a {name(OWL + 'Ontology')} }}"
        described = {subject for _, subject in index.rules.annotated}.difference(index.ids)
        others = [f"MINUS {{ VALUES {x} {{ {' '.join(map(name, sorted(described)))} }} }}"] if described else []
        return _distinct(x, [*_union(branches, x), headers, *others, f"FILTER(!isLiteral({x}))"])

    def _pairs(self, relation: Relation, x: str, y: str) -> Lines:
        match relation:
            case Role():
                return self._links(x, [relation], y)
            case DataProperty(iri):
                return self._values(x, [iri], y)
            case Chain(steps):
                stops = [x, *(self._fresh() for _ in steps[1:]), y]
                return [line for n, step in enumerate(steps) for line in self._pairs(step, stops[n], stops[n + 1])]
            case Union(operands):
                return _union([self._pairs(operand, x, y) for operand in operands], x)
            case Restricted(inner, domain, range_):
                ends = [*self._conditions(normal_form(domain), x), *self._conditions(normal_form(range_), y)]
                return [*self._pairs(inner, x, y), *ends]
            case Computed():
                return self._computed(relation, x, y)

    def _computed(self, formula: Computed, x: str, y: str) -> Lines:
        """It is a function of the values, so where SPARQL lacks that, the query lists what it gives."""
        variables = {each: self._fresh() for each in inputs(formula)}
        try:
            bound = f"BIND({formula_text(formula, variables)} AS {y}) FILTER(BOUND({y}))"
        except NoExpression:
            index = self.vocabulary.index
            facts = sorted(fact for fact in value_pairs(index, formula) if fact[0] < index.named_count)
            rows = [f"({self.terms.iri(index.individuals[each])} {quoted_literal(value)})" for each, value in facts]
            return _block(f"VALUES ({x} {y}) {{", rows)
        read = [line for each, variable in variables.items() for line in self._pairs(each, x, variable)]
        return _block("{", [*read, bound])
