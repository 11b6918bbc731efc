from .explanations import explain
from .index import Index
from .index.extensions import members
from .knowledge_base import Definition, KnowledgeBase, load
from .manchester import parse
from .model.concepts import (
    BOTTOM,
    TOP,
    And,
    AtLeast,
    AtMost,
    Concept,
    DataSome,
    DataValue,
    HasValue,
    Named,
    Not,
    Only,
    Or,
    Role,
    Some,
)
from .vocabulary import Vocabulary

__all__ = [
    "BOTTOM",
    "TOP",
    "And",
    "AtLeast",
    "AtMost",
    "Concept",
    "DataSome",
    "DataValue",
    "Definition",
    "HasValue",
    "Index",
    "KnowledgeBase",
    "Named",
    "Not",
    "Only",
    "Or",
    "Role",
    "Some",
    "Vocabulary",
    "explain",
    "load",
    "members",
    "parse",
]
