from .correspondences import Alignment, Comparison, Correspondence
from .evaluation import evaluate
from .formats.alignment_format import alignment_xml
from .formats.exports import alignment_files
from .formats.reading import read_alignment
from .formats.sssom import sssom_tsv
from .scoring import Score, score

__all__ = [
    "Alignment",
    "Comparison",
    "Correspondence",
    "Score",
    "alignment_files",
    "alignment_xml",
    "evaluate",
    "read_alignment",
    "score",
    "sssom_tsv",
]
