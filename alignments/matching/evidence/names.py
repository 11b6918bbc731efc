"""What labels and synonyms say of a pair: its best two names in a language that both entities have."""

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property
from itertools import count

import numpy as np
from scipy.sparse import csr_array

from ....linking.arrays import join, ranks
from ....ontologies.index import Bits, Floats, Ids, pack, unpack
from .. import weights
from ..entity_tables import EntityTable
from ..name_tables import NameTable, Wording, with_abbreviations
from ..sparse import entries, ones, places, through
from . import Evidence, Pairs, weighted
from .name_pairs import NamePairs

ALIKE = 0.3
"""The likeness above which names count as evidence."""
_DOUBT = {"label": 0.0, "exact": 0.5, "related": 1.0}
_SPACES = re.compile(r"[\s_-]")
_FOREIGN_NAMES = 3
"""Between entities with no language in common, only this many names of each are compared."""
_ABBREVIATED = 0.7
"""The likeness of a word and its best abbreviation."""
_CLEAR_LEAD = 0.3
"""A likeness this far above that of every rival pair is a full lead."""
_OFTEN, _USUAL = 0.2, 0.05
_SMALL_ONTOLOGY = 100
_FEW_NAMESAKES = 4
_MOST_NAMESAKES = 900
"""Two names that stand for more pairs of entities than this propose none of them."""


class Uses:
    """Parallel arrays with a row for each name of each of one side's entities, by entity and then by language."""

    def __init__(self, table: NameTable, untagged: str, names: dict[tuple, int], languages: dict[str, int]) -> None:
        self.wordings = list(table)
        self.entities = np.repeat(np.arange(len(table.of)), [len(own) for own in table.of]).astype(np.int64)
        self.names = np.array([names[each.words] for each in self.wordings], np.int64)
        self.languages = np.array([languages[each.language or untagged] for each in self.wordings], np.int64)
        self.doubts = np.array([_DOUBT[each.scope] for each in self.wordings])
        self.places = np.arange(len(self.names)) - np.searchsorted(self.entities, self.entities)
        groups = np.unique(pack(self.entities, self.languages), return_inverse=True)[1]
        self.has_fellows = np.bincount(groups)[groups] > 1
        """Whether the entity has another name in the same language."""

    def rows_with(self, keys: Ids, wanted: Ids) -> tuple[Ids, Ids]:
        """Each position in `wanted`, with each row whose key it is."""
        order = np.argsort(keys, kind="stable")
        positions, rows = join(wanted, keys[order])
        return positions, order[rows]


class Names(Evidence):
    name, weights = "names", weights.NAMES

    def __init__(self, teacher: EntityTable, learner: EntityTable) -> None:
        super().__init__(teacher, learner)
        tables = with_abbreviations(teacher.names, learner.names)
        distinct: dict[tuple, Wording] = {each.words: each for table in tables for each in table}
        numbers = {words: number for number, words in enumerate(distinct)}
        self._languages: dict[str, int] = defaultdict(count().__next__)
        self.ours, self.theirs = (
            Uses(own, own.untagged_language(other), numbers, self._languages)
            for own, other in (tables, tables[::-1])
        )
        self._pairs = NamePairs(list(distinct.values()), tables)
        self._equal = self._uses_of(*self._pairs.equal(np.unique(self.ours.names), np.unique(self.theirs.names)))
        self._known = np.zeros(0, np.int64)
        self._facts = self._compared(self._known, self._known)
        self._last = self._known, self._facts

    def candidates(self, matched: csr_array) -> tuple[Ids, Ids]:
        return self._candidates

    def measures(self, pairs: Pairs) -> Mapping[str, Floats]:
        facts = self.facts(pairs.sources, pairs.targets)
        # One side may add a word to many names, or have its own word for something. Other matches show that.
        groups = np.unique(facts["difference"], return_inverse=True)[1]
        likeness = _likeness(facts) * (facts["difference"] != 0)
        shown = entries(pairs.matched, pairs.sources, pairs.targets) * (likeness > 0)
        others = np.bincount(groups, shown)[groups] - shown
        tried = np.bincount(groups, likeness > 0)[groups]
        # Two letters fit many words, so an abbreviation counts only under matching parents.
        abbreviated, short = facts["abbreviated"] * (1 - _likeness(facts)), np.flatnonzero(facts["abbreviated"])
        ours, theirs = (side.broader + side.domains for side in (self.teacher, self.learner))
        abbreviated[short] *= np.minimum(
            through(ours, pairs.matched, theirs, pairs.sources[short], pairs.targets[short]), 1
        )
        # The best of many tries looks alike by chance more often: among many entities, or among many synonyms.
        near = _likeness(facts) * (1 - facts["equal"]) * (1 - facts["foreign"])
        crowd = math.log10(max(min(len(self.teacher), len(self.learner)) / _SMALL_ONTOLOGY, 1))
        rival = np.maximum(*(_best_rival(ends, _likeness(facts)) for ends in (pairs.sources, pairs.targets)))
        return _measures(facts) | {
            "abbreviated": abbreviated,
            "usual rate": likeness * others / (tried + 1),
            "lead": near * np.clip((_likeness(facts) - rival) / _CLEAR_LEAD, 0, 1),
            "many entities": near * crowd,
            "many synonyms": near * np.log(np.maximum(facts["tries"], 1)),
        }

    def facts(self, sources: Ids, targets: Ids) -> dict[str, Floats]:
        """What `NamePairs.compare` finds in each pair's best two names, and how those stand to their entities."""
        keys = pack(sources, targets)
        if np.array_equal(keys, self._last[0]):  # Several parts ask about the same pairs in each round.
            return self._last[1]
        if len(new := np.setdiff1d(keys, self._known)):
            found, order = self._compared(*unpack(new)), np.argsort(known := np.append(self._known, new))
            self._facts = {name: np.append(values, found[name])[order] for name, values in self._facts.items()}
            self._known = known[order]
        places = np.searchsorted(self._known, keys)
        self._last = keys, {name: values[places] for name, values in self._facts.items()}
        return self._last[1]

    def likeness(self, sources: Ids, targets: Ids) -> Floats:
        """From 0 to 1."""
        facts = self.facts(sources, targets)
        return np.maximum(_likeness(facts), facts["abbreviated"] * _ABBREVIATED)

    def differ(self, sources: Ids, targets: Ids) -> Bits:
        """Whether the names are unlike, or a word, number, letter, sign or accent sets them apart."""
        facts = self.facts(sources, targets)
        is_replaced = (facts["replaced"] > 0) & (facts["implied"] < 0.5) & (facts["abbreviated"] == 0)
        is_set_apart = facts["opposed"] + facts["numbered"] + facts["miswritten"] > 0
        is_unlike = self.likeness(sources, targets) <= ALIKE
        return (is_replaced | is_set_apart | is_unlike) & (facts["foreign"] == 0) | (facts["other number"] > 0)

    def adds_a_word(self, measures: Mapping[str, Floats], sources: Ids, targets: Ids) -> Bits:
        """Whether one name adds a word that nothing explains, as "acute leukemia" does to "leukemia".

        Its context may, or synonyms that drop the word, or other matches that differ by it.
        """
        facts = self.facts(sources, targets)
        is_explained = (
            (facts["implied"] >= 0.5) | (facts["optional"] >= _OFTEN) | (measures["usual rate"] >= _USUAL)
        )
        return (facts["extended"] > 0) & (facts["foreign"] == 0) & ~is_explained

    def share_a_synonym(self, sources: Ids, targets: Ids) -> Bits:
        """Whether the two have a label in common that few others have, and either has another label as well."""
        facts = self.facts(sources, targets)
        is_plain = facts["doubt"] + facts["foreign"] + facts["miswritten"] == 0
        return is_plain & (facts["equal"] * facts["is one of several"] > 0) & (facts["namesakes"] <= _FEW_NAMESAKES)

    @cached_property
    def has_other_kind(self) -> tuple[Bits, Bits]:
        """For each side, the object properties with the name of a data property on the other, and the reverse."""
        first, second = self._equal
        sources, targets = self.ours.entities[first], self.theirs.entities[second]
        ours, theirs = self.teacher.kinds[sources], self.learner.kinds[targets]
        is_exact = (ours > 0) & (theirs > 0)
        is_exact[is_exact] = self._spelling(first[is_exact], second[is_exact])[0] == 0
        is_mixed, is_same = is_exact & (ours != theirs), is_exact & (ours == theirs)
        first, second = (
            np.isin(np.arange(len(side)), np.setdiff1d(ends[is_mixed], ends[is_same]))
            for side, ends in ((self.teacher, sources), (self.learner, targets))
        )
        return first, second

    def differing_languages(self) -> tuple[str, str] | None:
        """Each side's commonest language, unless some language names most entities of both."""
        tags, sides = list(self._languages), (self.ours, self.theirs)
        if not all(len(side.names) for side in sides):
            return None
        entities = [len(np.unique(side.entities)) for side in sides]
        shares = [
            np.bincount(unpack(np.unique(pack(side.languages, side.entities)))[0], minlength=len(tags)) / total
            for side, total in zip(sides, entities, strict=True)
        ]
        first, second = (tags[each.argmax()] for each in shares)
        return (first, second) if first != second and np.minimum(*shares).max() < 0.5 else None

    @cached_property
    def _candidates(self) -> tuple[Ids, Ids]:
        ours, theirs = self.ours, self.theirs
        # Only an entity with no equal name looks for similar ones.
        open_ours, open_theirs = (
            np.unique(side.names[~np.isin(side.entities, side.entities[rows])])
            for side, rows in zip((ours, theirs), self._equal, strict=True)
        )
        forth = self._uses_of(*self._pairs.similar(open_ours, np.unique(theirs.names)))
        back = self._uses_of(*self._pairs.similar(open_theirs, np.unique(ours.names))[::-1])
        first, second = map(np.concatenate, zip(self._equal, forth, back, strict=True))
        return unpack(np.unique(pack(ours.entities[first], theirs.entities[second])))

    def _uses_of(self, ours: Ids, theirs: Ids) -> tuple[Ids, Ids]:
        """From pairs of names to the pairs of their uses."""
        first, second = (np.bincount(s.names, minlength=len(self._pairs.names)) for s in (self.ours, self.theirs))
        most = _MOST_NAMESAKES * max(len(self._languages), 1)
        kept = first[ours] * second[theirs] <= most
        pairs, our_rows = self.ours.rows_with(self.ours.names, ours[kept])
        places, their_rows = self.theirs.rows_with(self.theirs.names, theirs[kept][pairs])
        return our_rows[places], their_rows

    def _compared(self, sources: Ids, targets: Ids) -> dict[str, Floats]:
        ours, theirs = self.ours, self.theirs
        pairs, first, second, is_foreign = self._comparable(sources, targets)
        distinct, places = np.unique(pack(ours.names[first], theirs.names[second]), return_inverse=True)
        of_names, left, right = self._pairs.compare(*unpack(distinct))
        facts: dict[str, np.ndarray] = {name: values[places] for name, values in of_names.items()}
        left, right = left[places], right[places]
        # A name may leave out what its parents or its property's ends say: "fee" under "conference".
        unsaid = (
            _without(left, self._contexts[1], targets[pairs]),
            _without(right, self._contexts[0], sources[pairs]),
        )
        facts["implied"] = 1 - (unsaid[0].sum(1) + unsaid[1].sum(1) + 1e-9) / (left.sum(1) + right.sum(1) + 1e-9)
        # So may a number that a synonym has: "facial VII nerve" and "facial nerve", also "seventh cranial nerve".
        facts["numbered"] *= (unsaid[0] + unsaid[1]) @ self._pairs.is_marker > 0
        facts["abbreviated"] = self._pairs.abbreviated(*unsaid)
        facts["foreign"], facts["doubt"] = 1.0 * is_foreign, ours.doubts[first] + theirs.doubts[second]
        facts["respelt"], facts["miswritten"] = np.zeros((2, len(pairs)))
        equal = np.flatnonzero(facts["equal"])
        facts["respelt"][equal], facts["miswritten"][equal] = self._spelling(first[equal], second[equal])
        facts["namesakes"] = self._namesakes[0][first] * self._namesakes[1][second]
        facts["is one of several"] = 1.0 * (ours.has_fellows[first] | theirs.has_fellows[second])
        in_language = np.unique(pack(pairs, ours.languages[first]), return_inverse=True)[1]
        facts["tries"] = 1.0 * np.bincount(in_language)[in_language]
        likeness = _likeness(facts)
        best = ranks(pairs, weighted(_measures(facts), self.weights, len(pairs))) == 0
        found = {name: np.zeros(len(sources)) for name in (*facts, "disputed")}
        for name, values in facts.items():
            found[name][pairs[best]] = values[best]
        # A word with two senses is seldom ambiguous in the same way in another language.
        by_language = ranks(in_language, likeness) == 0
        languages, agreeing = (np.bincount(pairs, by_language * each, len(sources)) for each in (1.0, likeness))
        found["disputed"] = np.maximum(_likeness(found) - agreeing / np.maximum(languages, 1), 0) * (
            1 - found["foreign"]
        )
        return found

    @cached_property
    def _contexts(self) -> list[csr_array]:
        """For each entity, the words of its names, and of those of what is above it and of its domain and range."""
        found = []
        for side, table, own in zip(
            (self.ours, self.theirs), (self.teacher, self.learner), self._words, strict=True
        ):
            firsts = side.places == 0
            shape = len(table), len(self._pairs.names)
            names = csr_array((np.ones(firsts.sum()), (side.entities[firsts], side.names[firsts])), shape)
            found.append(
                csr_array(own + (table.branches + table.domains + table.ranges) @ (names @ self._pairs.words))
            )
        return found

    @cached_property
    def _words(self) -> list[csr_array]:
        """For each entity, ones for the words of all its names."""
        found = []
        for side, table in ((self.ours, self.teacher), (self.theirs, self.learner)):
            shape = len(table), len(self._pairs.names)
            names = csr_array((np.ones(len(side.names)), (side.entities, side.names)), shape)
            found.append(ones(csr_array(names @ self._pairs.words)))
        return found

    def _comparable(self, sources: Ids, targets: Ids) -> tuple[Ids, Ids, Ids, Bits]:
        """A pair's number with a use of a name on each side, and whether those are in different languages."""
        ours, theirs = self.ours, self.theirs
        pairs, first = ours.rows_with(ours.entities, sources)
        wanted = pack(targets[pairs], ours.languages[first])
        within, second = theirs.rows_with(pack(theirs.entities, theirs.languages), wanted)
        apart = np.flatnonzero(~np.isin(pairs, pairs[within]) & (ours.places[first] < _FOREIGN_NAMES))
        across, other = theirs.rows_with(
            np.where(theirs.places < _FOREIGN_NAMES, theirs.entities, -1), targets[pairs[apart]]
        )
        rows = np.append(within, apart[across])
        return pairs[rows], first[rows], np.append(second, other), np.arange(len(rows)) >= len(within)

    @cached_property
    def _namesakes(self) -> list[Ids]:
        """For each use of a name, how many entities of that side and kind have the name."""
        found = []
        for side, table in ((self.ours, self.teacher), (self.theirs, self.learner)):
            keys = pack(self._pairs.keys[side.names, 1], table.kinds[side.entities])
            groups = np.unique(keys, return_inverse=True)[1]
            found.append(np.bincount(unpack(np.unique(pack(groups, side.entities)))[0])[groups])
        return found

    def _spelling(self, first: Ids, second: Ids) -> Floats:
        """Two rows, for equal names: whether they differ in more than case and spaces, and whether that matters.

        It does if their accents clash, or if the ontologies tell the two spellings apart, as with SHH and Shh.
        """
        our_labels, their_labels = self._labels
        found = np.zeros((2, len(first)))
        uses = first, second, self.teacher.kinds[self.ours.entities[first]], self.ours.languages[first]
        for at, (our_row, their_row, kind, language) in enumerate(np.column_stack(uses).tolist()):
            ours, theirs = self.ours.wordings[our_row].text, self.theirs.wordings[their_row].text
            if ours != theirs:
                is_respelt = _SPACES.sub("", ours).casefold() != _SPACES.sub("", theirs).casefold()
                twins = ((ours, kind, language) in their_labels) + ((theirs, kind, language) in our_labels)
                found[:, at] = is_respelt, twins > is_respelt or _accents_clash(ours, theirs)
        return found

    @cached_property
    def _labels(self) -> list[set[tuple[str, int, int]]]:
        """Each side's, with the kind and the language. A property "person" is no twin of a class "Person"."""
        return [
            {
                (each.text, kind, language)
                for each, kind, language in zip(
                    side.wordings, table.kinds[side.entities].tolist(), side.languages.tolist(), strict=True
                )
                if each.scope == "label"
            }
            for side, table in ((self.ours, self.teacher), (self.theirs, self.learner))
        ]


def _best_rival(ends: Ids, values: Floats) -> Floats:
    """For each pair, the highest value among the other pairs with the same end."""
    places, best = ranks(ends, values), np.zeros((2, ends.max(initial=0) + 1))
    best[places[places < 2], ends[places < 2]] = values[places < 2]
    return best[1 * (places == 0), ends]


def _without(words: csr_array, contexts: csr_array, entities: Ids) -> csr_array:
    """Each row's words, less those in the context of that row's entity."""
    rows, columns = places(words)
    kept = entries(contexts, entities[rows], columns) == 0
    return csr_array((np.ones(kept.sum()), (rows[kept], columns[kept])), words.shape)


def _accents_clash(first: str, second: str) -> bool:
    """Whether both have accents, and different ones. Leaving them all out is only another way to write."""
    if first.isascii() or second.isascii():
        return False
    marks = [sorted(filter(unicodedata.combining, unicodedata.normalize("NFD", text))) for text in (first, second)]
    return all(marks) and marks[0] != marks[1]


def _likeness(facts: Mapping[str, Floats]) -> Floats:
    return np.maximum(facts["words"], facts["letters"]) * (1 - facts["opposed"])


def _measures(facts: Mapping[str, Floats]) -> dict[str, Floats]:
    """What sets two names apart takes back what their likeness gave, so it is measured in proportion to that."""
    alike, native = _likeness(facts) ** 2, 1 - facts["foreign"]
    return {
        "equal": facts["equal"] * (1 - facts["respelt"]),
        "implied": _likeness(facts) * facts["implied"],
        "optional": alike * facts["optional"],
        "disputed": facts.get("disputed", 0 * alike),
        "words": facts["words"] ** 2 * (1 - facts["opposed"]),
        "letters": facts["letters"] ** 2 * (1 - facts["opposed"]),
        "synonym": alike * facts["doubt"],
        "foreign": facts["equal"] * facts["foreign"],
        "opposed": facts["opposed"] * np.maximum(2 * facts["words"] - 1, 0),
        "numbered": alike * facts["numbered"],
        "replaced": alike * facts["replaced"] * native,
        "extended": alike * facts["extended"],
        "contrasted": _likeness(facts) * facts["contrasted"],
        "miswritten": facts["miswritten"],
        "qualifying": alike * facts["qualifying"],
        "variant": facts["variant"],
    }
