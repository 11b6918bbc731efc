"""Query rewriting: which stated facts imply a class or property."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from weakref import WeakKeyDictionary

from ..index import Index
from ..index.extensions import extension
from ..model.concepts import TOP, Concept, DataValue, HasSelf, HasValue, Named, Only, Role, Some, conjuncts
from ..model.iris import OWL, THING
from ..model.relations import DataProperty
from .terms import TermWriter

_MAX_EXPANSIONS = 50


class _Axioms:
    """An index's axioms by what they imply. An alignment has thousands of queries, which share these tables."""

    def __init__(self, index: Index) -> None:
        requirements = [(TOP if iri == THING else Named(iri), c) for iri, c in index.rules.requirements]
        self.required_facts = [each for each in requirements if isinstance(each[1], HasValue | HasSelf | DataValue)]
        self.pushed: dict[str, list[tuple[int, Concept]]] = defaultdict(list)
        """For each class, the conditions that `only` restrictions give it, numbered in the order of the axioms."""
        found = (each for holder, required in requirements for each in _pushed(holder, required))
        for number, (iri, concept) in enumerate(found if index.size else ()):
            self.pushed[iri].append((number, concept))
        self.stated: dict[str, list[tuple[int, Concept]]] = defaultdict(list)
        """The same, for the conditions that are stated."""
        for number, (iri, concept) in enumerate(index.rules.definitions):
            self.stated[iri].append((number, concept))
        self.domains: dict[str, list[Role | DataProperty]] = defaultdict(list)
        for property_, iri in index.rules.domains:
            self.domains[iri].append(property_)
        self.aliases: dict[int, list[str]] = defaultdict(list)
        for iri, individual in index.aliases.items():
            self.aliases[individual].append(iri)
        self.definitions: dict[tuple[str, ...], list[tuple[str, Concept]]] = {}
        self.subroles: dict[Role, set[Role]] = defaultdict(set)
        for narrower, broader in index.tbox.subroles:
            self.subroles[broader].add(narrower)
            self.subroles[broader.inverted()].add(narrower.inverted())


_AXIOMS: "WeakKeyDictionary[Index, _Axioms]" = WeakKeyDictionary()


class Rewriter:
    """Made for one query. It collects in `omitted` the IRIs whose axioms it could not spell out in full."""

    def __init__(self, index: Index, terms: TermWriter) -> None:
        self._index, self._terms = index, terms
        self.omitted: set[str] = set()
        self.expansions = 0
        """The axioms spelt out so far."""
        if index not in _AXIOMS:
            _AXIOMS[index] = _Axioms(index)
        self._axioms = _AXIOMS[index]

    def may_expand(self, iri: str, *, recursive: bool) -> bool:
        """Whether to spell out one more axiom. SPARQL has no recursion, and engines fail on a huge query."""
        self.expansions += not recursive
        if recursive or self.expansions > _MAX_EXPANSIONS:
            self.omitted.add(iri)
            return False
        return True

    def subclasses(self, iri: str) -> list[str]:
        return [iri, *self._index.subclasses.get(iri, ())]

    def domain_paths(self, classes: list[str]) -> tuple[list[Role], list[str]]:
        """The object and data properties whose subjects belong to one of the classes."""
        domains = self._axioms.domains
        properties = [property_ for iri in domains.keys() & classes for property_ in domains[iri]]
        data = sorted({p.iri for p in properties if isinstance(p, DataProperty)})
        return sorted({p for p in properties if isinstance(p, Role)}), data

    def definitions(self, classes: list[str]) -> list[tuple[str, Concept]]:
        """The sufficient conditions of these classes.

        One such as `Pizza and …` for Pizza is left out, since whatever meets it is a member already.
        """
        if (key := tuple(classes)) not in self._axioms.definitions:
            self._axioms.definitions[key] = self._definitions(classes)
        return self._axioms.definitions[key]

    def _definitions(self, classes: list[str]) -> list[tuple[str, Concept]]:
        wanted = set(classes)
        by_domain = {
            Some(narrower, TOP) for role in self.domain_paths(classes)[0] for narrower in self._below(role)
        }

        def adds_members(concept: Concept) -> bool:
            return not any(
                (isinstance(part, Named) and part.iri in wanted)
                or (isinstance(part, Some) and Some(part.role, TOP) in by_domain)
                for part in conjuncts(concept)
            )

        def among(table: dict[str, list[tuple[int, Concept]]]) -> list[tuple[str, Concept]]:
            found = sorted((number, iri, each) for iri in table.keys() & wanted for number, each in table[iri])
            return [(iri, concept) for _, iri, concept in found if adds_members(concept)]

        # Ontologies have many `only` restrictions, so those that apply to no individual are passed over.
        pushed = [each for each in among(self._axioms.pushed) if extension(self._index, each[1]).any()]
        return among(self._axioms.stated) + pushed

    def aliases(self, individual: int) -> list[str]:
        return self._axioms.aliases.get(individual, [])

    def narrower(self, roles: Sequence[Role]) -> set[Role]:
        """The roles, and all that are under them."""
        return {narrower for role in roles for narrower in self._below(role)}

    def required_links(self, roles: Sequence[Role]) -> Iterator[tuple[Concept, HasValue | HasSelf, bool]]:
        """Each class whose members must have such a link, the restriction, and whether the link points at them."""
        below = self.narrower(roles)
        for holder, required in self._axioms.required_facts:
            if isinstance(required, HasValue | HasSelf):
                if required.role in below:
                    yield holder, required, False
                if required.role.inverted() in below:
                    yield holder, required, True

    def required_values(self, iris: Sequence[str]) -> Iterator[tuple[Concept, DataValue]]:
        for holder, required in self._axioms.required_facts:
            if isinstance(required, DataValue):
                above = self._index.superproperties.get(required.property, frozenset())
                if required.property in iris or not above.isdisjoint(iris):
                    yield holder, required

    def same(self) -> str:
        """A path between the names of one individual."""
        same_as = self._terms.iri(OWL + "sameAs")
        return f"({same_as}|^{same_as})*"

    def from_any_name(self, path: str) -> str:
        return f"{self.same()}/{path}" if self._index.aliases else path

    def value_path(self, *iris: str) -> str:
        below = [other for other, above in self._index.superproperties.items() if not above.isdisjoint(iris)]
        return self.from_any_name(_either([self._terms.iri(iri) for iri in (*iris, *sorted(below))]))

    def path(self, *roles: Role, open_: frozenset[str] = frozenset()) -> str:
        """A property path for the pairs of any of the roles."""
        stated = sorted(self.narrower(roles))
        repeated = [role for role in stated if role.iri in self._index.tbox.transitive]
        covered = self.narrower(repeated)
        closures = [f"({self._step(self._below(role), open_)})+" for role in repeated]
        plain = [role for role in stated if role not in covered]
        return _either([*closures, *([self._step(plain, open_)] if plain else [])])

    def _below(self, role: Role) -> list[Role]:
        found = [role]
        for current in found:
            found += sorted(self._axioms.subroles[current].difference(found))
        return sorted(found)

    def _step(self, roles: list[Role], open_: frozenset[str]) -> str:
        step = _either(["^" * role.inverse + self._terms.iri(role.iri) for role in roles])
        choices = [f"{self.same()}/{step}/{self.same()}" if self._index.aliases else step]
        for steps, head in self._index.tbox.chains:
            for role in roles:
                if role.iri == head and self.may_expand(head, recursive=head in open_):
                    chain = "/".join(self.path(step, open_=open_ | {head}) for step in steps)
                    choices.append(f"^({chain})" if role.inverse else f"({chain})")
        return _either(choices)


def _pushed(holder: Concept, required: Concept) -> Iterator[tuple[str, Concept]]:
    """A ⊑ ∀r.C says that ∃r⁻.A ⊑ C."""
    if isinstance(required, Only):
        fillers = Some(required.role.inverted(), holder)
        for part in conjuncts(required.filler):
            yield from [(part.iri, fillers)] if isinstance(part, Named) else _pushed(fillers, part)


def _either(paths: list[str]) -> str:
    paths = list(dict.fromkeys(paths))
    return paths[0] if len(paths) == 1 else f"({'|'.join(paths)})"
