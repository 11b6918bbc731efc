"""How Manchester syntax spells one name or value, which the printer and the parser must agree on."""

import re
from collections.abc import Collection

from ...base.wording import printable, unicode_escape
from .literals import BOOLEAN, DECIMAL, DOUBLE, FLOAT, INTEGER, Literal

_KEYWORD = re.compile(
    r"(?i:and|or|not|that|some|only|value|min|max|exactly|self|inverse|true|false|thing|nothing)|o|from|to"
)
_NUMERALS = (
    (INTEGER, re.compile(r"([+-]?[0-9]+)")),
    (DECIMAL, re.compile(r"([+-]?(?:[0-9]+\.[0-9]*|\.[0-9]+))")),
    (DOUBLE, re.compile(r"([+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)[eE][+-]?[0-9]+)")),
    (FLOAT, re.compile(r"([+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)[fF]")),
)
_ESCAPE = re.compile(r"""\\(?:u([0-9a-fA-F]{4})|U(00(?:0[0-9a-fA-F]|10)[0-9a-fA-F]{4})|(["'\\]))""")


def quoted(text: str, mark: str) -> str:
    return mark + printable(text.replace("\\", "\\\\").replace(mark, "\\" + mark)) + mark


def bracketed(iri: str) -> str:
    return "<" + printable(re.sub(r"[<>\\]", lambda match: unicode_escape(match[0]), iri)) + ">"


def unquoted(token: str) -> str:
    """The inverse of `quoted` and of `bracketed`."""
    return _ESCAPE.sub(lambda match: match[3] or chr(int(match[1] or match[2], 16)), token[1:-1])


def is_bare_name(name: str) -> bool:
    """Whether a name can stand without quotes, and not be taken for a keyword or a value."""
    return (
        bool(re.fullmatch(r"\w([\w.%-]*[\w-])?", name)) and not _KEYWORD.fullmatch(name) and not bare_literal(name)
    )


def bare_literal(word: str, spaces: Collection[str] = ()) -> Literal | None:
    """The number or boolean that an unquoted word stands for.

    `spaces` are the value spaces expected there. They make `1.5` a double where only doubles could match it.
    """
    if word.lower() in ("true", "false"):
        return Literal(word.lower(), BOOLEAN)
    for datatype, pattern in _NUMERALS:
        if match := pattern.fullmatch(word):
            floating = [space for space in (DOUBLE, FLOAT) if space in spaces]
            if floating and (datatype == DOUBLE or (datatype != FLOAT and DECIMAL not in spaces)):
                return Literal(match[1], floating[0])
            return Literal(match[1], datatype)
    return None
