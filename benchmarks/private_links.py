"""How well two agents link with no key, what their match keys give away, and what such a meeting costs.

python benchmarks/private_links.py quality [PAIR]... | scale [INDIVIDUALS]...

`quality` intersects the keys directly, which gives the links of a meeting without its cost.
"""

import sys
import tempfile
import time
import zlib
from pathlib import Path

import graph_pairs
import table_pairs
from graph_pairs import GraphPair

from ostend.agents import Settings, Syllabus
from ostend.agents.learner.role import LearnerRole
from ostend.agents.session.match_rounds import Ballot
from ostend.agents.session.party import Party
from ostend.agents.teacher.role import TeacherRole
from ostend.ontologies import load
from ostend.protocols import decode, encode
from ostend.protocols.payloads import Matches

PAIRS = ("restaurants", "papers", "febrl", "dbpedias", "households", "persons", "yago", "abt_buy")
PAIRS += ("fodors_zagat", "census", "german_names", "addresses")


def f1(pair: GraphPair, found: set[tuple[str, str]]) -> float:
    found = {link for link in found if pair.judged in link[0]}
    return 2 * len(found & pair.links) / (len(found) + len(pair.links))


def quality(name: str, scratch: Path) -> str:
    pair = getattr(graph_pairs if hasattr(graph_pairs, name) else table_pairs, name)(scratch)
    sides = [load(path).vocabulary for path in (pair.teacher, pair.learner)]
    ballots, matched, sent, plain = list(map(Ballot, sides)), [set(), set()], 0, set()
    iris = [side.index.individuals[: side.index.named_count] for side in sides]
    while not ballots[0].is_over:
        keys = [ballot.next_keys() for ballot in ballots]
        both, sent = sorted(keys[0].keys() & keys[1].keys()), sent + sum(map(len, keys))
        same = [ballot.add(both, own) for ballot, own in zip(ballots, keys, strict=True)]
        for side, ballot in enumerate(ballots):
            ballot.count(Matches(same=same[1 - side]))
            matched[side] |= {iris[side][keys[side][key]] for key in both}
        found = set(
            zip(
                *([own[each] for each in b.shared().ids] for own, b in zip(iris, ballots, strict=True)), strict=True
            )
        )
        plain = found if ballots[0].rounds == 1 else plain
    unshared = [{iri for iri in iris[n] if pair.judged in iri} - {link[n] for link in pair.links} for n in (0, 1)]
    exposed, count = sum(len(unshared[n] & matched[n]) for n in (0, 1)), sum(map(len, unshared))
    share = f"{exposed / count:.1%}" if count else ""
    return (
        f"| {name} | {f1(pair, found):.3f} | {f1(pair, plain):.3f} | {sent / sum(map(len, iris)):.0f} | {share} |"
    )


def scale(count: int, scratch: Path) -> str:
    pair, settings = graph_pairs.generated(scratch, count, 0.5, 2), Settings(link="auto")
    teacher, learner = load(pair.teacher), load(pair.learner)
    syllabus = Syllabus(teacher, settings).offer("owl:Thing")
    began, began_wall, size = time.process_time(), time.monotonic(), 0
    roles = TeacherRole(syllabus), LearnerRole(learner.vocabulary, settings)
    parties = {role.side: Party(role) for role in roles}
    for party in parties.values():
        party.begin()
    message = parties["teacher"].last_sent
    while message.content.type != "offer":
        size += len(zlib.compress((body := encode(message)).encode()))
        message = parties[parties[message.sender].peer].receive(decode(body))
    seconds = f"{time.monotonic() - began_wall:.0f} | {time.process_time() - began:.0f}"
    linked = (
        [kb.index.individuals[each] for each in role.shared.ids]
        for kb, role in zip((teacher, learner), roles, strict=True)
    )
    return f"| {count:,} | {f1(pair, set(zip(*linked, strict=True))):.3f} | {size / 1e6:.1f} | {seconds} |"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        if sys.argv[1:2] == ["scale"]:
            print("| Individuals a side | F1 | MB, compressed | Seconds | CPU seconds |\n|---|---|---|---|---|")
            for count in map(int, sys.argv[2:] or (2_500, 10_000)):
                print(scale(count, Path(folder)), flush=True)
        else:
            print("| Graphs | F1 | F1 of the first round | Keys an individual | Unshared with a matched key |")
            print("|---|---|---|---|---|")
            for name in sys.argv[2:] or PAIRS:
                print(quality(name, Path(folder)), flush=True)
