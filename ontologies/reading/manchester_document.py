"""An ontology in Manchester syntax as triples, by OWL 2's mapping to RDF.

py-horned-owl is not used here: it misreads or refuses much of what the OWL API, and so Protégé, writes.
"""

from itertools import pairwise
from typing import Any

from lark import Token, Tree, UnexpectedInput

from ...base.errors import InputError
from ..model.iris import BLANK, OWL, RDF, RDFS, RESERVED, SWRL, TYPE, XSD, absolute_iri
from ..model.literals import BOOLEAN, FLOAT, STRING, Literal
from ..model.spelling import bare_literal, unquoted
from .expressions import FACET_IRIS
from .limits import MAX_NESTING
from .manchester_tree import parser
from .triples import Expansion, GraphBuilder, Term, Triples, checked_iri, checked_literal

_BUILT_INS = "http://www.w3.org/2003/11/swrlb#"
_DECLARED = {
    "Datatype": RDFS + "Datatype",
    "DataProperty": OWL + "DatatypeProperty",
    "Individual": OWL + "NamedIndividual",
}
_SECTIONS = {
    "SubClassOf": RDFS + "subClassOf",
    "SubPropertyOf": RDFS + "subPropertyOf",
    "InverseOf": OWL + "inverseOf",
    "Domain": RDFS + "domain",
    "Range": RDFS + "range",
    "Types": TYPE,
    "SameAs": OWL + "sameAs",
    "DifferentFrom": OWL + "differentFrom",
    "EquivalentTo": OWL + "equivalentClass",
    "DisjointWith": OWL + "disjointWith",
}
_FOR_PROPERTIES = {"EquivalentTo": OWL + "equivalentProperty", "DisjointWith": OWL + "propertyDisjointWith"}
_REVERSED = {"SuperClassOf": "SubClassOf", "SuperPropertyOf": "SubPropertyOf", "Individuals": "Types"}
_CHAINS = {
    "EquivalentClasses": "equivalentClass",
    "EquivalentProperties": "equivalentProperty",
    "SameIndividual": "sameAs",
}
_SETS = {
    "DisjointClasses": "AllDisjointClasses",
    "DisjointProperties": "AllDisjointProperties",
    "DifferentIndividuals": "AllDifferent",
}
_RULE_ATOMS = {"SameAs": "SameIndividualAtom", "DifferentFrom": "DifferentIndividualsAtom"}
_FACETS = FACET_IRIS | {"langRange": RDF + "langRange"}


def from_manchester(text: str, base: str) -> tuple[dict[str, str], Triples]:
    """The prefixes and the triples. Raises SyntaxError."""
    try:
        statements: list[Any] = parser("document", "manchester", "manchester_document").parse(text).children
    except UnexpectedInput as error:
        rest = text[error.pos_in_stream or 0 :][:40].partition("\n")[0].strip()
        raise SyntaxError(f"unexpected text on line {error.line}, at {rest!r}") from None
    reader = _FrameReader(statements, base, Expansion(len(text)))
    for statement in statements:
        reader.read(statement)
    return reader.prefixes, Triples.of(reader.statements)


class _FrameReader(GraphBuilder):
    def __init__(self, statements: list[Any], base: str, expansion: Expansion) -> None:
        super().__init__()
        self._base, self._expansion = base, expansion
        self._iris: dict[str, str] = {}
        self._kind, self._subject = "Ontology", self.blank()
        declarations = (statement.children for statement in statements if statement.data == "prefix")
        self.prefixes = {prefix.removesuffix(":"): self._resolved(iri) for prefix, iri in declarations}
        self._namespaces = {"": base + "#", "swrlb": _BUILT_INS, **RESERVED, **self.prefixes}
        frames = [(s.children[0][:-1], s.children[-1]) for s in statements if s.data == "frame"]
        self._own_names = {str(head.children[0]) for _, head in frames if head.data == "name"}
        self._declared = {(kind, self._name(head)) for kind, head in frames if head.data == "name"}

    def read(self, statement: Tree) -> None:
        parts: list[Any] = [p for p in statement.children if isinstance(p, Token) or p.data != "remarks"]
        keyword, subject = parts[0][:-1] if parts and isinstance(parts[0], Token) else "", self._subject
        match str(statement.data):  # A Token would compare far more slowly.
            case "header":
                self._subject = self._name(parts[0]) if parts else subject
                self.add(self._subject, TYPE, OWL + "Ontology")
                for version in parts[1:]:
                    self.add(self._subject, OWL + "versionIRI", self._name(version))
            case "imported":
                self.add(subject, OWL + "imports", self._name(parts[0]))
            case "frame":
                self._kind, self._subject = keyword, self._expression(parts[1])
                if not self._subject.startswith((BLANK, *RESERVED.values())):
                    self.add(self._subject, TYPE, _DECLARED.get(keyword, OWL + keyword))
            case "section":
                self._section(keyword, parts[1:])
            case "annotations" | "facts":
                for fact in parts:
                    self._fact(fact)
            case "key":
                self.add(subject, OWL + "hasKey", self.collection(map(self._expression, parts)))
            case "axiom" if keyword in _SETS:
                members = self.collection(map(self._expression, parts[1:]))
                self.blank((TYPE, OWL + _SETS[keyword]), (OWL + "members", members))
            case "axiom":
                for first, second in pairwise(map(self._expression, parts[1:])):
                    self.add(first, OWL + _CHAINS[keyword], second)
            case "rule":
                atoms = (map(self._rule_atom, part.children) for part in parts)
                body, head = (self.collection(each, SWRL + "AtomList") for each in atoms)
                self.blank((TYPE, SWRL + "Imp"), (SWRL + "body", body), (SWRL + "head", head))

    def _section(self, keyword: str, items: list[Any]) -> None:
        if keyword == "DisjointUnionOf":
            self.add(self._subject, OWL + "disjointUnionOf", self.collection(map(self._expression, items)))
            return
        data = self._kind == "Datatype" or (self._kind, keyword) == ("DataProperty", "Range")
        predicates = _SECTIONS | _FOR_PROPERTIES if self._kind.endswith("Property") else _SECTIONS
        for item in items:
            if keyword == "Characteristics":
                self.add(self._subject, TYPE, f"{OWL}{item.children[0]}Property")
            elif keyword == "SubPropertyChain":
                steps = item.children if item.data == "chain" else [item]
                self.add(self._subject, OWL + "propertyChainAxiom", self.collection(map(self._expression, steps)))
            elif keyword in _REVERSED:
                self.add(self._expression(item), predicates[_REVERSED[keyword]], self._subject)
            else:
                self.add(self._subject, predicates[keyword], self._expression(item, data))

    def _fact(self, fact: Any) -> None:
        denied = fact.data == "negative_fact"
        fact = fact.children[0] if denied else fact
        if fact.data == "negative_fact":
            raise _fault(fact, "a fact denied twice")
        property_ = self._name(fact.children[0])
        subject, value = self._subject, self._value(fact.children[1], property_)
        if fact.data == "inverse_fact":
            subject, value = self._name(fact.children[1]), subject
        if not denied:
            self.add(subject, property_, value)
            return
        self.blank(
            (TYPE, OWL + "NegativePropertyAssertion"),
            (OWL + "sourceIndividual", subject),
            (OWL + "assertionProperty", property_),
            (OWL + ("targetValue" if isinstance(value, Literal) else "targetIndividual"), value),
        )

    def _expression(self, tree: Any, data: bool = False, depth: int = 0) -> str:
        """A class, a property or, with `data`, a data range."""
        if tree.data == "name":
            return self._name(tree)
        if depth > MAX_NESTING:
            raise InputError(f"an expression is nested deeper than the limit of {MAX_NESTING}")
        parts, kind = tree.children, (TYPE, RDFS + "Datatype" if data else OWL + "Class")
        inner = (self._expression(part, data, depth + 1) for part in parts)
        match tree.data:
            case "inverse":
                return self.blank((OWL + "inverseOf", next(inner)))
            case "negation":
                return self.blank(kind, (OWL + ("datatypeComplementOf" if data else "complementOf"), next(inner)))
            case "conjunction" | "disjunction":
                junction = "intersectionOf" if tree.data == "conjunction" else "unionOf"
                return self.blank(kind, (OWL + junction, self.collection(inner)))
            case "enumeration":
                return self.blank(kind, (OWL + "oneOf", self.collection(map(self._value, parts))))
            case "datatype":
                pairs = (facet.children for facet in parts[1:])
                facets = (self.blank((_FACETS.get(f) or XSD + f, self._value(bound))) for f, bound in pairs)
                parts = (OWL + "onDatatype", next(inner)), (OWL + "withRestrictions", self.collection(facets))
                return self.blank((TYPE, RDFS + "Datatype"), *parts)
            case "has_self" | "has_value" | "quantified" | "counted":
                property_ = next(inner)
                conditions = self._conditions(tree, property_, depth)
                return self.blank((TYPE, OWL + "Restriction"), (OWL + "onProperty", property_), *conditions)
            case _:
                raise _fault(tree, "no class expression")

    def _conditions(self, restriction: Any, property_: str, depth: int) -> list[tuple[str, Term]]:
        parts, data = restriction.children, ("DataProperty", property_) in self._declared
        if restriction.data == "has_self":
            return [(OWL + "hasSelf", Literal("true", BOOLEAN))]
        if restriction.data == "has_value":
            return [(OWL + "hasValue", self._value(parts[1], property_))]
        filler = self._expression(parts[-1], data, depth + 1) if isinstance(parts[-1], Tree) else None
        if restriction.data == "quantified" and filler:
            return [(OWL + ("someValuesFrom" if parts[1].type == "SOME" else "allValuesFrom"), filler)]
        qualified = filler not in (None, OWL + "Thing", RDFS + "Literal")
        name = parts[1].lower().replace("exactly", "") + "Qualified" * qualified + "Cardinality"
        bound = (OWL + name[0].lower() + name[1:], Literal(str(parts[2]), XSD + "nonNegativeInteger"))
        return [bound, (OWL + ("onDataRange" if data else "onClass"), filler)] if filler and qualified else [bound]

    def _rule_atom(self, atom: Any) -> str:
        head, arguments = atom.children[0], list(map(self._argument, atom.children[1:]))
        placed = [(f"{SWRL}argument{place}", argument) for place, argument in enumerate(arguments, 1)]
        if head.data == "name" and head.children[0] in _RULE_ATOMS:
            return self.blank((TYPE, SWRL + _RULE_ATOMS[head.children[0]]), *placed)
        predicate = self._expression(head)
        if predicate.startswith(_BUILT_INS):
            kind, slot, placed = "BuiltinAtom", "builtin", [(SWRL + "arguments", self.collection(arguments))]
        elif len(arguments) > 1:
            data = ("DataProperty", predicate) in self._declared
            kind, slot = f"{'Datavalued' if data else 'Individual'}PropertyAtom", "propertyPredicate"
        elif head.data == "datatype" or predicate.startswith(XSD):
            kind, slot = "DataRangeAtom", "dataRange"
        else:
            kind, slot = "ClassAtom", "classPredicate"
        return self.blank((TYPE, SWRL + kind), (SWRL + slot, predicate), *placed)

    def _argument(self, tree: Any) -> Term:
        if tree.data != "variable":
            return self._value(tree)
        token = tree.children[0].children[0]
        variable = self._name(token) if token.type == "IRI" else checked_iri(f"urn:swrl:var#{token}")
        self.add(variable, TYPE, SWRL + "Variable")
        return variable

    def _value(self, tree: Any, property_: str = "") -> Term:
        """An individual or a literal."""
        token, *suffix = tree.children
        if tree.data == "literal":
            if suffix and isinstance(suffix[0], Tree):
                return checked_literal(unquoted(token), self._name(suffix[0]))
            return checked_literal(unquoted(token), STRING, suffix[0][1:] if suffix else None)
        if ("ObjectProperty", property_) in self._declared:
            return self._name(token)
        if token in ("INFf", "-INFf", "NaNf"):
            return Literal(token[:-1], FLOAT)
        return bare_literal(str(token)) or self._name(token)

    def _name(self, name: Any) -> str:
        if isinstance(name, Tree):
            if name.data != "name":
                raise _fault(name, "no name")
            name = name.children[0]
        if (iri := self._iris.get(name.value)) is None:
            iri = self._iris[name.value] = self._expansion.counted(self._expanded(name))
        return iri

    def _expanded(self, token: Token) -> str:
        if token.type == "IRI":
            return self._resolved(token)
        if token.startswith(BLANK):
            return f"{BLANK}named{token}"
        if token not in self._own_names:
            if token in ("integer", "decimal", "float", "string"):
                return XSD + token
            if token in ("Thing", "Nothing"):
                return OWL + token
        if token.type == "QUOTED":
            return checked_iri(self._namespaces[""] + unquoted(token))
        prefix, _, local = token.partition(":") if ":" in token else ("", "", str(token))
        if prefix not in self._namespaces:
            raise _fault(token, "undefined prefix")
        return checked_iri(self._namespaces[prefix] + local)

    def _resolved(self, bracketed: str) -> str:
        return checked_iri(absolute_iri(bracketed[1:-1], self._base))


def _fault(part: Any, problem: str) -> SyntaxError:
    while isinstance(part, Tree) and part.children:
        part = part.children[0]
    return SyntaxError(f"{problem} on line {getattr(part, 'line', '?')}, at {str(part)[:40]!r}")
