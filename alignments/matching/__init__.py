"""Choosing the rows of an alignment, from what the teacher told and what the learner holds."""
