from .aligning.result import AlignmentResult
from .api import align, learn, simulate, teach
from .runs.findings import Finding
from .runs.results import Result
from .settings import Settings
from .teacher.syllabus import Syllabus

__all__ = ["AlignmentResult", "Finding", "Result", "Settings", "Syllabus", "align", "learn", "simulate", "teach"]
