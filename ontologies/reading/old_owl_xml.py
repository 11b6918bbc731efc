"""The drafts of OWL/XML from 2006 to 2008, which Protégé 4.0 saved, rewritten as standard OWL/XML."""

from xml.etree.ElementTree import Element, SubElement, fromstring, tostring

from ..model.iris import OWL, RDFS, XSD

DRAFT_NAMESPACES = ("http://www.w3.org/2006/12/owl2-xml#", "http://www.w3.org/2006/12/owl11-xml#")

_ELEMENTS = {
    "OWLClass": "Class",
    "Individual": "NamedIndividual",
    "Constant": "Literal",
    "Imports": "Import",
    "InverseObjectProperty": "ObjectInverseOf",
    "SubObjectPropertyChain": "ObjectPropertyChain",
    "ObjectExistsSelf": "ObjectHasSelf",
    "SameIndividuals": "SameIndividual",
    "AntisymmetricObjectProperty": "AsymmetricObjectProperty",
    "DatatypeFacetRestriction": "FacetRestriction",
}
_ATTRIBUTES = {"URI": "IRI", "datatypeURI": "datatypeIRI"}
_XML = "{http://www.w3.org/XML/1998/namespace}"


def upgraded(text: str) -> bytes:
    root = fromstring(text)
    for element in root.iter():
        name = _local(element.tag)
        element.tag = _ELEMENTS.get(name, name)
        attributes = ((key if key.startswith(_XML) else _local(key), value) for key, value in element.items())
        element.attrib = {_ATTRIBUTES.get(key, key): value for key, value in attributes}
    for element in list(root.iter()):
        if element.tag.endswith("Assertion"):  # The class or property now comes first.
            element[:] = sorted(element, key=lambda part: part.tag in ("NamedIndividual", "Literal"))
        elif element.tag == "FacetRestriction" and ":" not in element.get("facet", ":"):
            element.set("facet", XSD + element.attrib["facet"])
        elif element.tag == "EntityAnnotation" and len(element):
            entity, *annotations = sorted(element, key=lambda part: "IRI" not in part.attrib)
            root.extend(_assertion(entity, annotation) for annotation in annotations if len(annotation))
    for element in root.iter():  # Annotations of axioms and of the ontology are not used.
        element[:] = [part for part in element if not part.tag.endswith(("Annotation", "Label", "Comment"))]
    if iri := root.attrib.pop("IRI", None):
        root.attrib = {"ontologyIRI": iri}  # Its xml:base was the draft's own namespace.
    root.set("xmlns", OWL)
    return tostring(root)


def _assertion(entity: Element, annotation: Element) -> Element:
    assertion = Element("AnnotationAssertion")
    SubElement(assertion, "AnnotationProperty", IRI=annotation.get("annotationURI", RDFS + annotation.tag.lower()))
    SubElement(assertion, "IRI").text = entity.get("IRI")
    if (value := annotation[0]).tag == "Literal":
        assertion.append(value)
    else:
        SubElement(assertion, "IRI").text = value.get("IRI")
    return assertion


def _local(name: str) -> str:
    return name.rpartition("}")[2]
