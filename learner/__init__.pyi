from .classes import ClassLearner
from .clock import Clock
from .fits import Examples, Fit
from .parts import Parts
from .properties.relations import RelationLearner

__all__ = ["ClassLearner", "Clock", "Examples", "Fit", "Parts", "RelationLearner"]
