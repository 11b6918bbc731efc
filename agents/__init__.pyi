from ..runs.alignment_results import AlignmentResult
from ..runs.findings import Finding
from ..runs.results import Result
from .aligning.api import align
from .api import learn, simulate, teach
from .settings import Settings
from .teacher.syllabus import Syllabus

__all__ = ["AlignmentResult", "Finding", "Result", "Settings", "Syllabus", "align", "learn", "simulate", "teach"]
