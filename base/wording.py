"""Other people's text and names, worded for a message."""

from collections.abc import Iterable


def printable(text: str) -> str:
    """The text on one line, with control and invisible characters written as escapes."""
    return text if text.isprintable() else "".join(c if c.isprintable() else unicode_escape(c) for c in text)


def excerpt(text: str, limit: int = 200) -> str:
    """Someone's text, made fit for an error message."""
    return printable(text if len(text) <= limit else text[:limit] + "…")


def unicode_escape(character: str) -> str:
    return f"\\u{ord(character):04x}" if ord(character) < 0x10000 else f"\\U{ord(character):08x}"


def near_names(text: str, names: Iterable[str], limit: int = 3, similarity: int = 50) -> list[str]:
    """The names most like `text`, best first. `similarity` is the least that counts, out of 100."""
    from rapidfuzz import fuzz, process

    def folded(name: str) -> str:
        return name.casefold().replace("_", " ")

    choices, text = list(names), text[:200]
    found = process.extract(
        text, choices, scorer=fuzz.ratio, processor=folded, limit=limit, score_cutoff=similarity
    )
    if found or similarity > 50:
        return [name for name, score, _ in found if score >= found[0][1] - 15]
    part = folded(text)
    return sorted((name for name in choices if part in folded(name)), key=len)[:limit] if len(part) > 2 else []


def suggestion(names: list[str]) -> str:
    return f"; did you mean {' or '.join(names)}?" if names else ""


def with_article(noun: str) -> str:
    return f"an {noun}" if noun[0].lower() in "aeio" else f"a {noun}"


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
