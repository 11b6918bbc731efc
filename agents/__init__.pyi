from .aligning.api import align
from .aligning.results import AlignmentResult
from .api import learn, simulate, teach
from .runs.findings import Finding
from .runs.results import Result
from .settings import Settings
from .teacher.syllabus import Syllabus

__all__ = ["AlignmentResult", "Finding", "Result", "Settings", "Syllabus", "align", "learn", "simulate", "teach"]
