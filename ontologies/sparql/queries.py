"""SPARQL SELECT queries, answered on the closed model."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
import pyoxigraph as ox

from ...base.errors import InputError, located
from ...base.wording import excerpt
from ..index import Ids, Index, pack
from ..knowledge_base import KnowledgeBase
from ..model.iris import OWL, RDFS, RESERVED, TYPE, is_blank
from ..model.literals import Literal
from ..reading.isolation import check_nesting
from ..reading.syntaxes import TURTLE_SKIPPED
from ..reading.triples import from_term, quoted_literal

MAX_QUERY_CHARACTERS = 50_000
MAX_QUERY_OPERATORS = 1_000
MAX_ANSWERS = 5_000_000

_REFUSED = {"SERVICE": "it would open a connection", "FROM": "a query runs on the given ontology alone"}
_stores: WeakKeyDictionary[Index, ox.Store] = WeakKeyDictionary()


@dataclass(frozen=True)
class QueryResult:
    """The rows whose individuals all have names."""

    arity: int
    items: Ids
    """Sorted ids, or with two variables, packed pairs."""
    values: tuple[tuple[int, Literal], ...]
    """The rows whose second column is a literal."""


def answer(kb: KnowledgeBase, query: str) -> QueryResult:
    """Run a SELECT with one or two variables. The ontology's prefixes need no declaration."""
    index = kb.index
    prefixes = {p: iri for p, iri in (RESERVED | dict(kb.vocabulary.prefixes)).items() if _is_iri(iri)}
    query = _checked(query, prefixes)
    if index.aliases:
        query = _with_main_names(query, index, prefixes)
    if index not in _stores:
        _stores[index] = store = ox.Store()
        store.load("".join(_statements(index, kb.vocabulary.labels)), ox.RdfFormat.N_TRIPLES, lenient=True)
    solutions = _solutions(_stores[index], query, prefixes)
    arity = len(solutions.variables)
    rows: set[tuple[int, ...]] = set()
    values: set[tuple[int, Literal]] = set()
    try:
        for count, solution in enumerate(solutions):
            if count >= MAX_ANSWERS:
                raise InputError(f"the query has more answers than the limit of {MAX_ANSWERS:,}")
            ids = tuple(index.ids.get(term.value, -1) if type(term) is ox.NamedNode else -1 for term in solution)
            if -1 not in ids:
                rows.add(ids)
            elif ids[0] >= 0 and isinstance(value := solution[1], ox.Literal):
                values.add((ids[0], from_term(value)))
    except (OSError, RuntimeError) as error:
        raise InputError(f"the query failed: {error}") from error
    columns = np.array(sorted(rows), dtype=np.int64).reshape(-1, arity).T
    return QueryResult(arity, columns[0] if arity == 1 else pack(*columns), tuple(sorted(values)))


def _checked(query: str, prefixes: dict[str, str]) -> str:
    if len(query) > MAX_QUERY_CHARACTERS:
        raise InputError(f"the query is longer than the limit of {MAX_QUERY_CHARACTERS:,} characters")
    # SPARQL lets a keyword hide in escapes.
    query = re.sub(r"\\\\|\\(?:u|U0000)(00[4-7][0-9A-Fa-f])", _unescaped_letter, query.removeprefix("\ufeff"))
    with located("cannot read the query"):
        check_nesting(query, TURTLE_SKIPPED, r"[(\[{]", r"[)\]}]")
    bare = re.sub(TURTLE_SKIPPED, "", query)
    if len(re.findall(r"[-+*/!|&{;,.]", bare)) > MAX_QUERY_OPERATORS:  # The engine recurses on each.
        raise InputError(f"the query has more patterns and operators than the limit of {MAX_QUERY_OPERATORS:,}")

    # A copy is parsed with each refused word misspelt. That fails only if the word is used as a keyword, and the
    # copy cannot open a connection.
    def misspelt(text: str) -> str:
        return re.sub("|".join(_REFUSED), lambda word: f"{word[0][0]}q{word[0][1:]}", text, flags=re.IGNORECASE)

    try:
        _solutions(ox.Store(), misspelt(query), {misspelt(prefix): iri for prefix, iri in prefixes.items()})
    except InputError:
        for keyword, reason in _REFUSED.items():
            if re.search(rf"(?<![\w?$:]){keyword}(?![\w:])", bare, re.IGNORECASE):
                raise InputError(f"a query cannot use {keyword}: {reason}") from None
        raise
    return query


def _unescaped_letter(escape: re.Match[str]) -> str:
    return letter if escape[1] and (letter := chr(int(escape[1], 16))).isalpha() else escape[0]


def _solutions(store: ox.Store, query: str, prefixes: dict[str, str]) -> ox.QuerySolutions:
    try:
        solutions = store.query(query, prefixes=prefixes)
    except (SyntaxError, ValueError, RuntimeError) as error:
        reason = excerpt(" ".join(str(error).split()), 160)
        raise InputError(f"the query is not a valid SPARQL SELECT: {reason}") from error
    if not isinstance(solutions, ox.QuerySolutions):
        raise InputError("the query must be a SELECT")
    if len(solutions.variables) not in (1, 2):
        raise InputError(f"the query must select one or two variables, not {len(solutions.variables)}")
    return solutions


def _is_iri(text: str) -> bool:
    try:
        ox.NamedNode(text)
    except ValueError:
        return False
    return True


def _with_main_names(query: str, index: Index, prefixes: dict[str, str]) -> str:
    """The model holds an individual under one IRI, so its owl:sameAs names are replaced by that."""
    prefixes = prefixes | dict(re.findall(r"PREFIX\s*([\w.-]*):\s*<([^<>]*)>", query, re.IGNORECASE))

    def replaced(token: re.Match[str]) -> str:
        iri = token[0][1:-1] if token[0].startswith("<") else prefixes.get(token[1], "") + (token[2] or "")
        return f"<{index.individuals[index.aliases[iri]]}>" if iri in index.aliases else token[0]

    return re.sub(rf"{TURTLE_SKIPPED}|(?<![\w.-])([\w.-]*+):([\w.-]*\w)", replaced, query)


def _statements(index: Index, labels: Mapping[str, tuple[str, ...]]) -> Iterator[str]:
    terms = [name if is_blank(name) else f"<{name}>" for name in index.individuals]
    yield from (f"{term} <{TYPE}> <{OWL}Thing> .\n" for term in terms)
    yield from (f"{term} <{TYPE}> <{OWL}NamedIndividual> .\n" for term in terms[: index.named_count])
    yield from (f"<{iri}> <{TYPE}> <{OWL}Class> .\n" for iri in index.classes)
    for number, member in np.transpose(index.types.nonzero()).tolist():
        yield f"{terms[member]} <{TYPE}> <{index.classes[number]}> .\n"
    for iri, matrix in index.roles.items():
        yield from (f"{terms[s]} <{iri}> {terms[o]} .\n" for s, o in np.transpose(matrix.nonzero()).tolist())
    for iri, columns in index.columns.items():
        for column in columns:
            literals = list(map(quoted_literal, column.literals))
            facts = zip(column.subjects.tolist(), column.ranks.tolist(), strict=True)
            yield from (f"{terms[subject]} <{iri}> {literals[rank]} .\n" for subject, rank in facts)
    for predicate, hierarchy in (("subClassOf", index.superclasses), ("subPropertyOf", index.superproperties)):
        yield from (f"<{iri}> <{RDFS}{predicate}> <{above}> .\n" for iri in hierarchy for above in hierarchy[iri])
    for iri, texts in labels.items():
        subject = terms[index.aliases[iri]] if iri in index.aliases else f"<{iri}>"
        yield from (f"{subject} <{RDFS}label> {quoted_literal(Literal(text))} .\n" for text in texts)
