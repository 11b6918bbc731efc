"""What each kind of evidence adds to a row's log odds. docs/benchmarks.md says which data they were chosen on."""

PRIOR = {
    "pair": -2.0,
    "share": 0.6,
    "property": -2.2,
    "shown": -1.6,
    "other kind": -3.0,
    "same IRI": 2.0,
    "unlike": -5.4,
    "unlike without members": -3.3,
    "composed": -4.0,
    "named part": -10.0,
}
NAMES = {
    "equal": 0.9,
    "words": 3.1,
    "letters": 2.0,
    "implied": 1.4,
    "abbreviated": 3.0,
    "optional": 1.3,
    "disputed": -2.8,
    "usual rate": 2.2,
    "synonym": -1.0,
    "foreign": -1.0,
    "opposed": -6.0,
    "numbered": -2.2,
    "replaced": -2.9,
    "extended": -1.8,
    "contrasted": -1.9,
    "miswritten": -3.0,
}
OUTLINE = {
    "parents": 1.9,
    "children": 2.1,
    "apart": -0.6,
    "ends": 3.2,
    "uses": 2.0,
    "other ends": -2.0,
    "datatype": 0.7,
}
MEMBERS = {
    "overlap": 1.0,
    "holders": 0.5,
    "unpopulated": -0.6,
    "inverse": -0.7,
    "lone member": -1.5,
    "outranked": -1.5,
}
EMBEDDINGS = {
    "translation": 4.1,
    "translation's lead": 1.9,
    "paraphrase": 2.2,
}
BACKGROUND = {"bridged": 6.0}
FURTHER_COUNTERPART = -2.0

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

NEW_SUBSUMPTION = -0.4
"""Once for a row that would put one of a side's classes under another."""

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
