from .agents.aligning.review import Review
from .agents.linking import LinkResult
from .aligning import align
from .alignments.matching.evidence import Evidence
from .base.errors import InputError, OstendError
from .base.judges import Judge, Question, StopAsking
from .converting import convert
from .estimator import ConceptClassifier
from .evaluating import evaluate
from .individuals import link
from .merging import merge
from .ontologies.knowledge_base import KnowledgeBase, load
from .opening import open_run
from .reports.interactive.judge import TerminalJudge
from .runs.alignment_results import AlignmentResult
from .runs.conversion_results import Conversion
from .runs.definition_results import DefinitionResult
from .runs.other_results import ConsensusResult, EvaluationResult
from .runs.results import Result
from .scenarios.results import ExperimentResult, ScenarioResult
from .simulating import experiment, scenario, society
from .societies.checks import check_member
from .societies.member import Member
from .societies.results.result import SocietyResult
from .societies.seat import Labels
from .teaching import learn, teach
from .version import __version__

__all__ = [
    "AlignmentResult",
    "ConceptClassifier",
    "ConsensusResult",
    "Conversion",
    "DefinitionResult",
    "EvaluationResult",
    "Evidence",
    "ExperimentResult",
    "InputError",
    "Judge",
    "KnowledgeBase",
    "Labels",
    "LinkResult",
    "Member",
    "OstendError",
    "Question",
    "Result",
    "Review",
    "ScenarioResult",
    "SocietyResult",
    "StopAsking",
    "TerminalJudge",
    "__version__",
    "align",
    "check_member",
    "convert",
    "evaluate",
    "experiment",
    "learn",
    "link",
    "load",
    "merge",
    "open_run",
    "scenario",
    "society",
    "teach",
]
