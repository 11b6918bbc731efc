"""Asking a judge about the pairs whose answers teach the model most."""

from collections.abc import Callable

import numpy as np
from scipy.special import expit

from ..base.judges import StopAsking, TakeBack
from ..ontologies.index import Ids, unpack
from .arrays import among, distinct
from .linker import Linker

_BATCH = 5
_POOL = 2_000
_ENOUGH_TO_START = 5
"""With no first links, the model starts from this many that the judge confirms."""


def ask_about_links(linker: Linker, ask: Callable[[int, int, bool], bool | None], most: int) -> None:
    """`ask` takes the two individuals and the model's guess. It may raise StopAsking or TakeBack."""
    asked: list[int] = []
    waiting: list[tuple[int, bool]] = []
    while len(asked) < most:
        if not waiting:
            if linker.weighing is None and sum(linker.answers.values()) >= _ENOUGH_TO_START:
                linker.run()
            linker.reconsider()
            if not (waiting := _most_useful(linker, distinct(np.array(asked, np.int64)))):
                break
        pair, guess = waiting[0]
        try:
            truth = ask(*divmod(pair, 2**32), guess)
        except StopAsking:
            break
        except TakeBack:
            if asked:
                waiting.insert(0, (asked[-1], linker.answers.pop(asked.pop(), False)))
            continue
        asked.append(waiting.pop(0)[0])
        if truth is not None:
            linker.answers[pair] = truth
    if linker.answers:
        linker.run()


def _most_useful(linker: Linker, asked: Ids) -> list[tuple[int, bool]]:
    """Pairs that are in doubt, and unlike those asked before, each with the model's guess."""
    closed, found = distinct(asked, linker.settled(True), linker.settled(False)), linker.weighing
    if found is None:
        clear = linker.candidates.clear
        return [(pair, False) for pair in clear[~among(clear, closed)][:1].tolist()]
    doubt = expit(found.log_odds / 2) * expit(-found.log_odds / 2) * ~among(found.pairs, closed)
    pool = np.argsort(-doubt, kind="stable")[: min(_POOL, np.count_nonzero(doubt > 1e-3))]
    features = found.features[:, pool] * found.spread[:, None]
    known = found.features[:, among(found.pairs, asked)] * found.spread[:, None]
    certainty = np.eye(len(features)) + known @ known.T / 5
    doubt, ends, chosen = doubt[pool], unpack(found.pairs[pool]), []
    while len(chosen) < _BATCH and doubt.any():
        # An answer helps most where the weights are least known, and where many doubtful pairs are like it.
        shifts = np.linalg.solve(certainty, features)
        reach = (shifts * ((features * doubt) @ features.T @ shifts)).sum(axis=0)
        best = int(np.argmax(doubt * reach / (1 + (shifts * features).sum(axis=0) / 5)))
        chosen.append((int(found.pairs[pool[best]]), bool(found.log_odds[pool[best]] > 0)))
        certainty += np.outer(features[:, best], features[:, best]) / 5
        doubt = doubt * (ends[0] != ends[0][best]) * (ends[1] != ends[1][best])
    return chosen
