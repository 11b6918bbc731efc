"""What each kind of evidence adds to a row's log odds. docs/benchmarks.md says which data they were chosen on."""

NAMED_PAIR = -3.7
"""Before any evidence, where half of all entities have a counterpart."""
PRIOR = 1.4
"""Times the log odds that an entity has a counterpart."""
INVERSE = -0.7
DEPRECATED = -3.0
SAME_IRI = 2.0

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
UNPOPULATED = -0.6
"""If one side has no shared members, times the logarithm of the other's."""
OTHER_MEMBERS = -1.5
"""For one common member, if the learner's class has others that the teacher could not judge."""
OUTRANKED = -1.5
HOLDERS = 0.5
"""Where values are not compared, having a value counts for this share of what membership does."""

EQUAL_NAMES = 7.5
"""Times the cube of the names' similarity."""
UNLIKE_NAMES = -5.4
"""Times the share of other matches whose names are alike."""
COMPOSED = -4.0
"""Added to UNLIKE_NAMES if just one of the two properties has the same pairs as a union of others."""
NAMED_PART = -10.0
"""If, moreover, the other property is named like one part of that union."""

HIERARCHY = 2.5
"""For matching parents, and again for matching children."""
ENDS = 1.5
"""For matching domains, and again for ranges."""
USES = 2.0
"""For two classes that are the domains, or the ranges, of matching properties."""
CLASHING_ENDS = -1.5
DATATYPE = 0.7

NEW_SUBSUMPTION = -1.0
"""Once for a row that would put one of a side's classes under another."""

FIRST_VOTE = 4.5
FURTHER_VOTE = 1.0
"""Matchers mostly read the same names, so further votes add little."""
SILENCE = -1.0
DENIAL = -4.0
SUGGESTED_EXPRESSION = 2.0

EXPRESSION = -2.2
RELATION = 1.2
"""Sets of pairs coincide less often than sets of individuals."""
SYMBOL = -0.35
SYMBOL_PER_CASE = -2.0
CLOSED_WORLD = -1.0
