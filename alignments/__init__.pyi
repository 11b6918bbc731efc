from .alignment_format import alignment_xml
from .correspondences import Alignment, Comparison, Correspondence
from .evaluation import evaluate
from .formats.exports import alignment_files
from .reading import read_alignment
from .scoring import Score, score
from .sssom import sssom_tsv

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
