"""An alignment as OWL axioms. Where OWL cannot say all that a correspondence does, they say less."""

from collections.abc import Collection, Mapping

from ...ontologies.index import Index
from ...ontologies.model.concepts import AtLeast, AtMost, Concept, HasSelf, Named, Role, subconcepts
from ...ontologies.model.iris import OWL, RDFS, SKOS, TYPE, legal_iri
from ...ontologies.model.literals import BOOLEAN, DOUBLE, INTEGER, STRING, Literal
from ...ontologies.model.relations import DataProperty, Entity, Expression, Relation, end_classes
from ...ontologies.notation import manchester
from ...ontologies.reading.triples import Term
from ...ontologies.vocabulary import Vocabulary
from ...ontologies.writing.owl import CLOSED_WORLD_COMMENT, OwlDocument, has_owl_datatypes
from ..correspondences import Comparison, Correspondence
from ..entities import iri_of
from ..homonyms import homonyms
from ..property_axioms import ends, paths, upper_bound
from .extensions import EXTENSIONS

_AXIOM_PARTS = OWL + "annotatedSource", OWL + "annotatedProperty", OWL + "annotatedTarget"
_SKOS_MAPPINGS = {
    Comparison.EQUIVALENT: SKOS + "exactMatch",
    Comparison.NARROWER: SKOS + "broadMatch",  # SKOS says what the object is.
    Comparison.BROADER: SKOS + "narrowMatch",
}

TypedCell = tuple[Entity, Expression, Correspondence]
Triple = tuple[str, str, str]


def alignment_turtle(
    cells: list[TypedCell],
    teacher_labels: Mapping[str, str],
    learner: Vocabulary,
    *,
    evidence: bool = True,
    counted: Collection[str] = (),
) -> str:
    """The ontology imports neither side, so that opening it fetches nothing.

    `counted` holds the teacher's properties that OWL 2 DL would not let contain a chain.
    """
    writer = _Writer(learner, cells, evidence, counted)
    for source, target, cell in cells:
        writer.write(source, target, cell, teacher_labels.get(source.iri))
    return writer.document.turtle()


def statement(source_name: str, cell: Correspondence, target_name: str) -> str:
    words = {Comparison.NARROWER: "is narrower than", Comparison.BROADER: "is broader than"}
    return f"{source_name} {words.get(cell.comparison, 'is equivalent to')} {target_name}"


def evidence_text(cell: Correspondence) -> str:
    """The evidence in a sentence, for a place that takes only a comment."""
    facts = [f"Confidence {cell.confidence:.3g}"]
    facts += [f"support {cell.support}"] * (cell.support is not None)
    shares = (("precision", cell.precision, cell.precision_bound), ("recall", cell.recall, cell.recall_bound))
    facts += [
        f"{name} {share:.3g}" + ("" if bound is None else f" in a sample, and at least {bound:.4g}")
        for name, share, bound in shares
        if share is not None
    ]
    facts += [f"rests on {', '.join(cell.evidence)}"] * bool(cell.evidence)
    facts += [f"counterexamples {', '.join(cell.counterexamples[:3])}"] * bool(cell.counterexamples)
    return "; ".join(facts + ["depends on the closed world"] * cell.closed_world) + "."


class _Writer:
    def __init__(
        self, learner: Vocabulary, cells: list[TypedCell], evidence: bool, counted: Collection[str]
    ) -> None:
        self.learner = learner
        self.evidence = evidence
        self._notes: dict[tuple[str, object], tuple[str, Term]] = {}
        self.document = OwlDocument(learner)
        self.document.bind("ostend", EXTENSIONS)
        self.composite = _composite_properties(learner.index)
        self.homonyms = set(homonyms([cell for _, _, cell in cells], learner.index))
        # A property that contains a chain must not be made a subproperty of the learner's, which may be counted.
        self.bounded = set(map(Role, counted)) | {
            source
            for source, target, cell in cells
            if cell.comparison != Comparison.BROADER and isinstance(target, Relation) and upper_bound(target)
        }

    def write(self, source: Entity, target: Expression, cell: Correspondence, label: str | None) -> None:
        if cell.skos_only:
            self._write_mapping(source, target, cell, label)
            return
        document = self.document
        subject = document.concept(source) if isinstance(source, Named) else document.property(source)
        if label:
            document.add(subject, RDFS + "label", Literal(label))
        if source.iri in self.homonyms:
            said = statement("The teacher's sense of this IRI", cell, manchester(target, self.learner))
            why = "The learner uses the IRI in another sense, which an axiom would change."
            document.add(subject, RDFS + "comment", Literal(f"{said}. {why} {evidence_text(cell)}"))
            return
        if self._counts_composite(target) or not all(map(has_owl_datatypes, end_classes(target))):
            axioms, whole = [], False
        elif isinstance(source, Named) and isinstance(target, Concept):
            axioms, whole = [self._class_axiom(subject, document.concept(target), cell.comparison)], True
        elif isinstance(source, Role | DataProperty) and isinstance(target, Relation):
            axioms, whole = self._property_axioms(source, target, cell.comparison)
        else:
            axioms, whole = [], False
        for axiom in axioms:
            document.add(*axiom)
            if self.evidence:
                self._annotate(axiom, cell)
        if cell.closed_world and not self.evidence:
            document.add(subject, RDFS + "comment", Literal(CLOSED_WORLD_COMMENT))
        if not whole:
            said = statement("This", cell, manchester(target, self.learner))
            rest = (
                "OWL 2 DL can say only part of that." if axioms else "OWL 2 DL cannot say that, so no axiom does."
            )
            evidence = f" {evidence_text(cell)}" if self.evidence else ""
            document.add(subject, RDFS + "comment", Literal(f"{said}. {rest}{evidence}"))

    def _write_mapping(self, source: Entity, target: Expression, cell: Correspondence, label: str | None) -> None:
        """An annotation, which no reasoner reads. It declares neither end, since a concept is no class."""
        document, subject = self.document, legal_iri(source.iri)
        document.bind("skos", SKOS)
        if label:
            document.add(subject, RDFS + "label", Literal(label))
        if iri := iri_of(target):
            predicate = document.declared(_SKOS_MAPPINGS[cell.comparison], OWL + "AnnotationProperty")
            document.add(subject, predicate, legal_iri(iri))
            self._annotate((subject, predicate, legal_iri(iri)), cell)
        else:
            said = statement("This", cell, manchester(target, self.learner))
            document.add(subject, RDFS + "comment", Literal(f"{said}. No axiom says so. {evidence_text(cell)}"))

    def _counts_composite(self, target: Expression) -> bool:
        parts = (part for concept in end_classes(target) for part in subconcepts(concept))
        return any(isinstance(p, AtLeast | AtMost | HasSelf) and p.role.iri in self.composite for p in parts)

    @staticmethod
    def _class_axiom(source: str, target: str, comparison: Comparison) -> Triple:
        if comparison == Comparison.BROADER:
            return target, RDFS + "subClassOf", source
        predicate = OWL + "equivalentClass" if comparison == Comparison.EQUIVALENT else RDFS + "subClassOf"
        return source, predicate, target

    def _property_axioms(
        self, source: Role | DataProperty, target: Relation, comparison: Comparison
    ) -> tuple[list[Triple], bool]:
        """The axioms that follow from the correspondence, and whether it follows from them."""
        document, subject = self.document, self.document.property(source)
        if comparison == Comparison.EQUIVALENT and type(target) is type(source):
            if isinstance(target, Role) and target.inverse:
                return [(subject, OWL + "inverseOf", document.property(target.inverted()))], True
            if isinstance(target, Role | DataProperty):
                return [(subject, OWL + "equivalentProperty", document.property(target))], True
        axioms: list[Triple] = []
        whole = True
        if comparison != Comparison.BROADER:
            bound = upper_bound(target)
            whole = bound is not None and type(bound) is type(source)
            if bound is not None and whole:
                axioms.append((subject, RDFS + "subPropertyOf", document.property(bound)))
            for is_range, end in ends(target):
                axioms.append((subject, RDFS + "range" if is_range else RDFS + "domain", document.concept(end)))
        if comparison != Comparison.NARROWER:
            for steps in paths(target):
                if steps is not None and len(steps) == 1 and type(steps[0]) is type(source):
                    axioms.append((document.property(steps[0]), RDFS + "subPropertyOf", subject))
                elif steps and source not in self.bounded and all(isinstance(s, Role) for s in (source, *steps)):
                    axioms.append(
                        (subject, OWL + "propertyChainAxiom", document.collection(map(document.property, steps)))
                    )
                else:
                    whole = False
        return axioms, whole

    def _annotate(self, axiom: Triple, cell: Correspondence) -> None:
        notes: list[tuple[str, object]] = [("confidence", float(cell.confidence)), ("support", cell.support)]
        notes += [("precision", cell.precision), ("recall", cell.recall)]
        notes += [("precisionBound", cell.precision_bound), ("recallBound", cell.recall_bound)]
        notes += [("evidence", name) for name in cell.evidence]
        notes += [("counterexample", name) for name in cell.counterexamples]
        notes.append(("closedWorld", bool(cell.closed_world)))
        document = self.document
        node = document.blank(
            (TYPE, OWL + "Axiom"),
            *zip(_AXIOM_PARTS, axiom, strict=True),
            *(self._note(name, value) for name, value in notes if value is not None),
        )
        if cell.closed_world:
            document.add(node, RDFS + "comment", Literal(CLOSED_WORLD_COMMENT))

    def _note(self, name: str, value: object) -> tuple[str, Term]:
        if (name, value) not in self._notes:
            if name in ("confidence", "precision", "recall", "precisionBound", "recallBound"):
                literal = Literal(f"{value:.6g}", DOUBLE)
            elif name == "closedWorld":
                literal = Literal(str(value).lower(), BOOLEAN)
            else:
                literal = Literal(str(value), INTEGER if name == "support" else STRING)
            self._notes[name, value] = (
                self.document.declared(EXTENSIONS + name, OWL + "AnnotationProperty"),
                literal,
            )
        return self._notes[name, value]


def _composite_properties(index: Index) -> set[str]:
    """Those that are transitive or contain a chain. OWL 2 DL forbids counting them."""
    found = {*index.tbox.transitive, *(head for _, head in index.tbox.chains)}
    while more := {above.iri for below, above in index.tbox.subroles if below.iri in found} - found:
        found |= more
    return found
