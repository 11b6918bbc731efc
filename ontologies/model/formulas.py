"""The functions by which one side's values can be computed from the other's."""

import re
from collections.abc import Iterator

from .relations import Computed, Relation

SIGNATURES = {
    "scale": "vnn?",
    **dict.fromkeys(("round", "truncate"), "vi"),
    **dict.fromkeys(("upper", "lower", "title", "year", "month", "day"), "v"),
    **dict.fromkeys(("before", "after", "before_last", "after_last"), "vc"),
    **dict.fromkeys(("left", "right", "pad"), "vp"),
    "date": "vt",
    "join": "t*v[vt]*",
    **dict.fromkeys(("recode", "respell"), "v(tt)+"),
    "bands": "vt(nt)+",
}
"""Each function's arguments: v a value, t a text, c one character, n a number, i an integer, p a positive one."""
NUMERIC = frozenset({"scale", "round", "truncate", "year", "month", "day"})
USAGE = {
    "scale": "scale(celsius, 1.8, 32)",
    "join": 'join(first, " ", last)',
    "recode": 'recode(country, "NO" -> "Norge")',
    "respell": 'respell(country, "Czechia" -> "Czech Republic")',
    "bands": 'bands(age, "child", 18, "adult")',
    "date": 'date(born, "DD/MM/YYYY")',
}
_CONSTANTS = {"c": ".", "n": r"-?\d{1,30}(\.\d{1,30})?", "i": r"-?1?\d", "p": r"[1-9]\d{0,2}"}


def call(function: str, *arguments: Relation | str | int) -> Computed:
    return Computed(function, tuple(str(each) if isinstance(each, int) else each for each in arguments))


def constant_kind(function: str, place: int) -> str:
    """The letter of the signature that a constant in this place has."""
    if function == "bands":
        return "nt"[place % 2]
    letters = SIGNATURES[function].rstrip("?")
    return letters[place] if letters.isalpha() and place < len(letters) else "t"


def is_well_formed(formula: Computed) -> bool:
    kinds = ""
    for place, argument in enumerate(formula.arguments):
        kinds += constant_kind(formula.function, place) if isinstance(argument, str) else "v"
        if isinstance(argument, str) and not re.fullmatch(_CONSTANTS.get(kinds[-1], ".*"), argument, re.DOTALL):
            return False
    return bool(re.fullmatch(SIGNATURES[formula.function], kinds))


def constants(formula: Computed) -> list[str]:
    return [each for each in formula.arguments if isinstance(each, str)]


def code_list(formula: Computed) -> dict[str, str]:
    """Of `recode` or `respell`."""
    return dict(zip(constants(formula)[::2], constants(formula)[1::2], strict=True))


def inputs(relation: Relation) -> Iterator[Relation]:
    """The properties that a formula reads. Any other relation gives itself."""
    if isinstance(relation, Computed):
        yield from (each for operand in relation.operands for each in inputs(operand))
    else:
        yield relation


def unformatted(relation: Relation) -> Relation:
    """Without the rounding, letter case or date spelling, which leave a value what it is."""
    while isinstance(relation, Computed) and relation.function in ("round", "upper", "lower", "title", "date"):
        relation = relation.operands[0]
    return relation
