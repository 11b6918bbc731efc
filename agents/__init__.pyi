from .alignment import AlignmentResult, align
from .api import Finding, Result, learn, simulate, teach
from .settings import Settings
from .teacher.syllabus import Syllabus

__all__ = ["AlignmentResult", "Finding", "Result", "Settings", "Syllabus", "align", "learn", "simulate", "teach"]
