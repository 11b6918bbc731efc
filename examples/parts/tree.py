"""A proposer: scikit-learn's decision trees, grown on the learner's features and read back as class expressions.

From this folder: ostend learn ONTOLOGY --pos FILE --neg FILE --proposer tree:propose
"""

from collections.abc import Iterator

from sklearn.tree import DecisionTreeClassifier

from ostend.learner.parts import Problem
from ostend.ontologies.model.concepts import BOTTOM, TOP, Concept, Not, conjunction, disjunction


def propose(problem: Problem) -> Iterator[Concept]:
    features, table = problem.table(500)
    for leaves in (2, 3, 4, 6, 8, 12):
        model = DecisionTreeClassifier(max_leaf_nodes=leaves, random_state=int(problem.rng.integers(2**31)))
        yield _expression(model.fit(table, problem.labels).tree_, 0, features)
        if not problem.best.errors:
            return


def _expression(tree, node: int, features: list[Concept]) -> Concept:  # noqa: ANN001
    if tree.children_left[node] < 0:
        return TOP if tree.value[node].argmax() else BOTTOM
    test = features[tree.feature[node]]
    yes, no = (_expression(tree, child[node], features) for child in (tree.children_right, tree.children_left))
    if TOP in (yes, no):
        return disjunction((test, no) if yes == TOP else (Not(test), yes))
    return disjunction((conjunction((test, yes)), conjunction((Not(test), no))))
