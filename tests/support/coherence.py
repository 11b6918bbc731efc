"""What HermiT finds when two ontologies are merged with an exported alignment."""

import re
from functools import cache
from itertools import permutations

import networkx as nx
import rdflib
from rdflib import OWL, RDF

from ostend.alignments.entities import main_namespace, namespace
from ostend.ontologies.knowledge_base import load
from ostend.ontologies.model.concepts import Named
from support.owl_api import hermit


def without_facts(path, copy):
    """The axioms about classes and properties, with no individuals and no imports."""
    graph, individuals = rdflib.Graph().parse(path), load(path).index.ids
    kept = rdflib.Graph()
    for subject in set(graph.subjects()):
        is_part = isinstance(subject, rdflib.BNode) and (None, None, subject) in graph
        if not is_part and str(subject) not in individuals and (subject, RDF.type, OWL.Ontology) not in graph:
            kept += graph.cbd(subject)
    kept.serialize(copy, "xml")
    return copy


def hermit_violations(first, second, turtle, scratch):
    """The classes that become unsatisfiable, and the new subsumptions between one file's own classes."""
    merged = rdflib.Graph().parse(first).parse(second).parse(data=turtle, format="turtle")
    merged.serialize(scratch / "merged.owl", "xml")
    empty, above = _classified.__wrapped__(scratch / "merged.owl")
    moved = set()
    for path in (first, second):
        own_empty, own_above = _classified(path)
        everything = [Named(iri) for iri in load(path).index.classes]
        classes = {each.iri for each in everything if namespace(each.iri) == main_namespace(everything)}
        empty = empty - own_empty
        moved |= {pair for pair in above - own_above if classes.issuperset(pair)}
    return empty, moved


@cache
def _classified(path):
    output, graph, empty = hermit(path, "--classify", "--ignoreUnsupportedDatatypes"), nx.DiGraph(), set()
    for kind, operands in re.findall(r"^(SubClassOf|EquivalentClasses)\( (.*) \)$", output, re.MULTILINE):
        iris = re.findall(r"<(.*?)>", operands)
        if "Nothing" in operands:
            empty |= set(iris) - {str(OWL.Nothing)}
        elif len(iris) > 1:
            graph.add_edges_from([iris] if kind == "SubClassOf" else permutations(iris, 2))
    return empty, {(below, top) for below in graph for top in nx.descendants(graph, below)}
