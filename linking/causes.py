"""Why there are few links or none, and what to try next."""

import unicodedata
from collections import Counter

from ..base.options import option
from .linker import Linker

FEW = 0.02
"""Links are few if less than this share of the smaller side has one."""
_LETTERS = 20_000


def cause_of_few_links(linker: Linker) -> str:
    seeds = f"give some known links as {option('seeds', 'FILE')}"
    ask = f"answer a few questions with {option('ask', 20)}"
    meanings = option("embeddings", True)
    for name, side in zip(("teacher", "learner"), linker.sides.profiles, strict=True):
        if not len(side.describing):
            return f"the {name}'s individuals have no names or values, apart from serial numbers; {seeds}"
    ours, theirs = _script(linker, 0), _script(linker, 1)
    if ours and theirs and ours != theirs and linker.sides.embed is None:
        return f"the two sides write in different scripts ({ours}, {theirs}); use {meanings}, or {seeds}"
    if not len(linker.candidates.clear):
        return (
            "no pair stands out, since the two sides have few words, numbers, dates or places in common, or many "
            f"individuals have the same ones; {seeds}, or for two languages use {meanings}"
        )
    if linker.weighing is None:
        return (
            "the likeliest pairs are too few, or no more alike than different individuals of one side are, so the "
            f"two sides may share nothing; if some of these pairs are right, {ask}, or {seeds}"
        )
    return f"the other pairs differ in values on which the links agree, or have rivals that fit as well; {ask}"


def _script(linker: Linker, side: int) -> str:
    """That of most of its letters."""
    texts = linker.sides.profiles[side].values.indices
    letters = "".join(linker.sides.texts.spellings[each][:20] for each in texts[:: len(texts) // 1_000 + 1])
    names = Counter(unicodedata.name(each, "?").split()[0] for each in letters[:_LETTERS] if each.isalpha())
    return names.most_common(1)[0][0].title().replace("Cjk", "Chinese") if names else ""
