"""Changes to the learner's source: each takes out one rule, or halves or doubles a group of constants."""

import ast
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Variant:
    suite: str
    edits: dict[str, Callable[[str], str]]
    """A function of the source, for each module below `ostend.learner` that changes."""


def without(suite: str, module: str, old: str, new: str) -> Variant:
    def edit(source: str) -> str:
        if source.count(old) != 1:
            raise LookupError(f"{module} no longer has `{old}` exactly once")
        return source.replace(old, new)

    return Variant(suite, {module: edit})


def scaled(suite: str, constants: dict[str, str], factor: float) -> Variant:
    def editor(names: list[str]) -> Callable[[str], str]:
        def edit(source: str) -> str:
            lines, left = source.splitlines(), set(names)
            for node in ast.parse(source).body:
                assigned = (
                    each.id
                    for each in ast.walk(node)
                    if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)
                )
                for name in left.intersection(assigned) if isinstance(node, ast.Assign) else ():
                    left.remove(name)
                    lines[node.end_lineno - 1] += f"; {name} = type({name})({name} * {factor}) or 1"
            if left:
                raise LookupError(f"there is no constant {', '.join(sorted(left))}")
            return "\n".join(lines)

        return edit

    return Variant(suite, {module: editor(names.split()) for module, names in constants.items()})


RULES = {
    "cover": without("search", "search.refinement", "for dual in (False, True)", "for dual in ()"),
    "recombine": without("search", "search.refinement", "if len(parts) > 1:", "if False:"),
    "openings": without("search", "search.refinement", "self._unedited(self._openings)", "()"),
    "threshold-edits": without(
        "thresholds", "search.refinement", "if parent.errors and (moved", "if False and (moved"
    ),
    "deepen": without("search", "search.refinement", "        refiner.deepen()\n", ""),
    "simplify": without("search", "classes", "> _SURELY_SIMPLE", "> 10**9"),
    "luck": without("selection", "scoring.selector", "without_accident(problem, first.definition)", "None"),
    "luck-few-labels": without(
        "selection", "scoring.luck", "part.mended * FEW_LABELS >= len(problem.labels)", "False"
    ),
    "luck-rivals": without("selection", "scoring.luck", "is_listed and problem.pool.ready(problem.clock)", "False"),
    "luck-small-classes": without("dialogues", "scoring.luck", "if part.mended > 1", "if False"),
    "luck-errorless": without("selection", "scoring.luck", "else _LEVEL_IF_ERRORLESS", "else LEVEL"),
    "plainness": without("selection", "scoring.selector", " + plainness(candidate.definition)", ""),
    "tiny-classes": without("selection", "scoring.selector", " + tiny", ""),
    "guard": without("selection", "scoring.selector", "if not is_vacuous(definition):", "if True:"),
    "listing": without("selection", "scoring.listing", "if not is_valued(concept):", "if True:"),
    "centre": without("thresholds", "classes", "centre(problem, best)", "best"),
    "last-fit": without("dialogues", "validation.loop", "if size == 1 or", "if True or"),
    "steady-rounds": without("dialogues", "validation.loop", "if steady >= STEADY_ROUNDS:", "if False:"),
    "widen": without("hopeless", "validation.loop", " and self._plan.approximates:", " and False:"),
    "pair-slips": without("properties", "properties.relations", "ranked if tentative else", "ranked if True else"),
    "pair-hubs": without("properties", "properties.relations", "if complete and each.intrusions", "if False"),
    "pair-ends": without(
        "properties", "properties.relations", "search.learn_ends(self._classes, rng, start)", "pass"
    ),
}

CONSTANTS = {
    "beam": (
        "search",
        {
            "search.beam": "_STEPS",
            "search.refinement": "_WIDTH _FINALISTS",
            "search.covering": "_WIDTH _RULES _CONJUNCTS",
            "search.shortlist": "_CELLS _FEWEST _MOST",
        },
    ),
    "refinement": (
        "search",
        {
            "search.refinement": "_ROUNDS _PARENTS _CHILDREN _FEW_ERRORS _MOST_OPENINGS _DEEPENINGS",
            "search.edits": "_MOST_ATOMS _BITS_A_HOLE _MOST_PAIRS _MOST_COUNTS",
            "search.deepening": "_MOST_BITS _MOST_EDITS _PROPOSALS",
        },
    ),
    "pool": (
        "search",
        {
            "features.pool": "_MOST_FEATURES _COUNTED_FILLERS _MOST_VALUES _MOST_FILLERS",
            "features.local": "_MOST_CUTS",
        },
    ),
    "deep-search": (
        "search",
        {
            "search.paths": "_EXAMPLES_A_SIDE _MOST_CLASSES _KEPT_A_DEPTH",
            "search.complete": "_PATH_WORDS _TABLE_EXAMPLES_A_SIDE",
            "search.truth_tables": "_MOST_CELLS",
            "yinyang.proposer": "_EXAMPLES_A_SIDE _ROOM _PATH_WORDS _MOST_MERGERS",
            "yinyang.induction": "_SEEDS _FILLER_SEEDS _PARTNERS _LCS_STEPS _REPAIRS _ROOM_BELOW _QUICK_WORK",
        },
    ),
    "connective-cost": ("selection", {"scoring.score": "JOIN"}),
    "construct-costs": ("selection", {"scoring.score": "CLOSED_WORLD COUNT INVERSE FLAG VALUE"}),
    "plainness-costs": ("selection", {"scoring.score": "NOT_ALC NOT_OPEN_WORLD"}),
    "error-costs": ("selection", {"scoring.score": "_NAT _CHEAPEST_ERROR _FIRST_ERROR DEAREST_ERROR"}),
    "few-labels": ("selection", {"scoring.luck": "FEW_LABELS"}),
    "committee": ("questions", {"questions.committee": "MARGIN _HALVING _SEATS _STRATUM"}),
    "first-examples": (
        "questions",
        {"validation.loop": "OPENING_EXAMPLES", "questions.teaching_set": "_CHOICE_OF_MEMBERS _CHOICE_OF_OTHERS"},
    ),
    "questions-a-round": ("questions", {"validation.loop": "QUESTIONS_A_ROUND"}),
    "patience": ("dialogues", {"validation.loop": "MAX_QUESTION_ROUNDS STEADY_ROUNDS MAX_INEXACT_FITS"}),
    "pair-search": (
        "properties",
        {
            "properties.pair_search": "_SURVEYED_PAIRS _CHAINS _CLASSES_PER_END _TIED_RESTRICTIONS _UNION_SEEDS"
            " _BASES_FOR_LEARNED_ENDS"
        },
    ),
}

VARIANTS = {f"no-{name}": variant for name, variant in RULES.items()} | {
    f"{word}-{name}": scaled(suite, constants, factor)
    for name, (suite, constants) in CONSTANTS.items()
    for word, factor in (("half", 0.5), ("double", 2))
}
