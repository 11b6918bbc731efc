"""What each measure adds to a row's log odds. benchmarks/alignment_fit.py fits those of names and outlines."""

PRIOR = {
    "pair": -2.7,
    "share": 1.1,  # times the log odds that an entity has a counterpart
    "property": -2.0,  # a pair of properties with no common members
    "shown": -1.2,  # a pair with common members
    "other kind": -2.0,  # an object property's namesake is a data property, or the reverse
    "same IRI": 2.0,
    "unlike": -5.4,  # times the share of matches with common members whose names are alike
    "unlike without members": -4.1,
    "composed": -4.0,  # added to "unlike" if just one property has the same pairs as a union of others
    "named part": -10.0,  # if, moreover, the other is named like one part of that union
}
NAMES = {
    "equal": 1.1,  # the same letters, whatever the case and spaces
    "words": 3.5,  # times the square of the share of words in common, weighed by rarity
    "letters": 1.8,  # the same, of trigrams
    "implied": 1.5,  # the words that one name lacks are in its ancestors', domain's or range's
    "abbreviated": 3.9,  # under matching parents or domains
    "optional": 1.9,  # the ontologies' own synonyms often drop the further word
    "disputed": -2.2,  # alike in one language, and not in the others
    "usual rate": 2.2,  # other matches have the same difference
    "synonym": -1.0,  # half for each exact synonym, and in full for each related one
    "foreign": -1.0,  # equal, but in two languages
    "opposed": -6.0,  # by a negation, a sign, two numbers or letters, or their order
    "numbered": -2.0,  # one has a number or letter that the other lacks
    "replaced": -2.5,  # each has a word that the other lacks
    "extended": -0.9,  # only one has
    "contrasted": -2.0,  # an ontology tells two of its own entities apart by those two words
    "lead": 1.2,  # no rival of either is nearly as alike
    "many entities": -0.8,  # unequal names, times the logarithm of the smaller side's size in hundreds
    "many synonyms": -0.3,  # unequal names, times the logarithm of the number of pairs of names tried
    "qualifying": -0.8,  # elsewhere the further word makes the name of another entity
    "variant": 1.3,  # the same words, in other spellings
    "miswritten": -3.0,  # another case or accent, where that tells entities apart
}
OUTLINE = {
    "parents": 2.1,
    "children": 2.0,
    "branch": 0.6,  # some ancestors match
    "apart": -0.6,  # their ancestors match others
    "ends": 2.3,  # matching domains, and again ranges
    "both ends": 2.4,
    "uses": 2.0,  # two classes are the domains, or the ranges, of matching properties
    "other ends": -1.5,
    "datatype": 0.9,
}
DEFINITIONS = {"same definition": 6.0}
MEMBERS = {
    "overlap": 1.0,  # times the log odds that `Noise` works out from the weights below
    "holders": 0.5,  # the same, where only the individuals that have a value are known
    "unpopulated": -0.9,  # if one has no shared members, times the logarithm of the other's
    "inverse": -0.7,
    "lone member": -1.5,  # one common member, and the learner's class has others
    "outranked": -1.5,  # a subclass or a superclass has the same members, and is likelier meant
}
EMBEDDINGS = {
    "translation": 4.0,
    "translation's lead": 2.8,
    "paraphrase": 2.0,
}
BACKGROUND = {"bridged": 6.0}
FURTHER_COUNTERPART = -2.0
"""For a pair that stands on a label of its own, although one end has another counterpart."""

FIRST_MEMBER = 5.0
MORE_MEMBERS = 1.35
"""Times the logarithm of the number of common members."""
MOST_FROM_MEMBERS = 7.0
MORE_IF_NO_TWINS = 4.0
"""The cap rises by this in data where no two entities of one ontology have the same members."""
EXCESS_ERRORS = -10.0
"""Times about the square root of the share of errors that the noise does not explain."""
ALL_ERRORS = -15.0
"""Times the share of errors. It ranks the pairs that are all within the noise."""

NEW_SUBSUMPTION = -0.25
"""Once for a row that would put one of a side's classes under another."""
NEW_SUBSUMPTION_WITH_MEMBERS = -0.7
"""The same, where rows rest on shared members too, which often coincide by chance."""

FIRST_VOTE = 4.5
FURTHER_VOTE = 1.0
"""Matchers mostly read the same names, so further votes add little."""
SILENCE = -1.0
DENIAL = -4.0
SUGGESTED_EXPRESSION = 2.0

EXPRESSION = -2.2
MENTIONED = 7.5
"""Times the cube of how much of a name recurs among an expression's parts."""
RELATION = 1.2
"""Sets of pairs coincide less often than sets of individuals."""
SYMBOL = -0.35
SYMBOL_PER_CASE = -2.0
CLOSED_WORLD = -1.0
