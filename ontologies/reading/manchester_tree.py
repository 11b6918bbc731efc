"""From Manchester text to a syntax tree of bounded size, with errors that name the place."""

from functools import cache
from pathlib import Path
from threading import Lock

from lark import Lark, Token, Tree, UnexpectedCharacters, UnexpectedToken

from ...base.errors import InputError
from ...base.wording import excerpt, near_names, suggestion

MAX_CHARACTERS = 200_000
MAX_DEPTH = 64

_KEYWORDS = ("and", "or", "that", "some", "only", "value", "min", "max", "exactly", "Self")
_EXPECTED = {
    "WORD": "a name or value",
    "FACET": "a facet such as >=",
    "SOME": "some, only, value, min, max, exactly",
    "_AND": "and, or",
    "COMMA": "a comma",
    "RPAR": "a closing )",
    "RSQB": "a closing ]",
    "RBRACE": "a closing }",
    "$END": "the end",
}
_BUILDING = Lock()


class Misread(InputError):
    """A fault at one place in an expression."""

    def __init__(self, problem: str, line: int | None, column: int | None) -> None:
        place = f"column {column}" if line == 1 else f"line {line}, column {column}"
        super().__init__(f"in the expression at {place}: {problem}")
        self.position = (line or 0, column or 0)


def parser(start: str, *grammars: str, positions: bool = False) -> Lark:
    # Lark reads a grammar with `ast.literal_eval`, which some versions of Python cannot run in two threads at once.
    with _BUILDING:
        return _built(start, grammars, positions)


@cache
def _built(start: str, grammars: tuple[str, ...], positions: bool) -> Lark:
    text = "".join(Path(__file__).with_name(f"{name}.lark").read_text(encoding="utf-8") for name in grammars)
    return Lark(text, start=start, parser="lalr", propagate_positions=positions)


def syntax_tree(text: str) -> Tree:
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"the expression is longer than the limit of {MAX_CHARACTERS:,} characters")
    if not text.strip():
        raise InputError("the expression is empty")
    try:
        tree = parser("expression", "manchester", "manchester_values", positions=True).parse(text)
    except UnexpectedCharacters as error:
        problem = "is never closed" if error.char in "'\"<" else "is not allowed here"
        raise Misread(f"{excerpt(error.char)} {problem}", error.line, error.column) from None
    except UnexpectedToken as error:
        raise _unexpected(error, text) from None
    level = [tree]
    for _ in range(MAX_DEPTH + 1):
        level = [child for node in level for child in node.children if isinstance(child, Tree)]
    if level:
        raise InputError(f"the expression is nested deeper than the limit of {MAX_DEPTH} levels")
    return tree


def _unexpected(error: UnexpectedToken, text: str) -> Misread:
    token: Token = error.token
    accepted = error.accepts or error.expected
    expected = ", ".join(words for name, words in _EXPECTED.items() if name in accepted)
    if token.type == "$END":
        lines = text.rstrip().split("\n")
        return Misread(f"it ends too soon (expected {expected})", len(lines), len(lines[-1]) + 1)
    if token.type == "FACET" and token.startswith("<") and "IRI" in error.expected:
        return Misread("< is never closed", token.line, token.column)
    word = text[token.start_pos :].split(maxsplit=1)[0] if token[0].isalnum() else str(token)
    hint = suggestion(near_names(word, [k for k in _KEYWORDS if k != word], 1)) if "and, or" in expected else ""
    return Misread(f"unexpected {excerpt(word)} (expected {expected}){hint}", token.line, token.column)
