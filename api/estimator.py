"""The learner of classes as a scikit-learn estimator."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d

from .agents.settings import Settings
from .base.errors import InputError
from .base.plugins import Part
from .learner.classes import ClassLearner
from .learner.clock import Clock
from .learner.fits import Examples, Language, Method
from .ontologies.explanations import Explanation, explain
from .ontologies.index import Ids
from .ontologies.index.extensions import extension
from .ontologies.knowledge_base import KnowledgeBase, Ontology, loaded
from .ontologies.model.concepts import Concept
from .ontologies.notation import manchester
from .ontologies.vocabulary import Vocabulary, individual_id


class ConceptClassifier(ClassifierMixin, BaseEstimator):
    """Classifies individuals by learned definitions. `X` is their IRIs or names, as a list or a single column.

    With labels of True and False, or 1 and 0, it learns one definition. Otherwise it learns one for each label.

    Args:
        kb: The ontology, as for `load`. Load it once beforehand, if it is large.
        language: "full" or "alc".
        method: "default", "yinyang", "beam" or "paper".
        proposers: Sources of candidate definitions, in place of the method's.
        selector: What chooses among the candidates.
        exact: Fit every example, however long the definition gets.
        time_limit: Seconds for each definition.
        seed: The seed of every random choice.

    Attributes:
        classes_: The labels.
        definitions_: The definition of each label that has one, in Manchester syntax.
        expressions_: The same as data.

    Examples:
        >>> books = ["emma", "dracula", "kidnapped", "lamia", "underwoods", "descent-of-man"]
        >>> model = ostend.ConceptClassifier("shop.ttl").fit(books, [1, 1, 1, 0, 0, 0])
        >>> model.definition_
        'shelf some FictionShelf'
        >>> model.predict(["silas-marner", "goblin-market"])
        array([1, 0])
    """

    def __init__(
        self,
        kb: "Ontology | Vocabulary",
        *,
        language: Language = "full",
        method: Method = "default",
        proposers: Sequence[Part] = (),
        selector: Part = "score",
        exact: bool = False,
        time_limit: float | None = None,
        seed: int = 0,
    ) -> None:
        self.kb = kb
        self.language: Language = language
        self.method: Method = method
        self.proposers, self.selector = proposers, selector
        self.exact, self.time_limit, self.seed = exact, time_limit, seed

    def fit(self, X: Any, y: Any) -> Self:
        """Learn the definitions. An individual that is given with several labels has its commonest."""
        settings = Settings(**{name: value for name, value in self.get_params(deep=False).items() if name != "kb"})
        self.vocabulary_ = self.kb if isinstance(self.kb, Vocabulary) else loaded(self.kb).vocabulary
        individuals, y = self._ids(X), column_or_1d(y, warn=True)
        if len(individuals) != len(y) or not len(y):
            raise InputError(f"X has {len(individuals):,} individuals, and y has {len(y):,} labels")
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        individuals, places = np.unique(individuals, return_inverse=True)
        votes = np.zeros((len(individuals), len(self.classes_)))
        np.add.at(votes, (places, codes), 1)
        codes, labels = votes.argmax(axis=1), self.classes_.tolist()
        learner = ClassLearner(
            self.vocabulary_.index, language=self.language, method=self.method, parts=settings.parts
        )
        self.expressions_: dict[Any, Concept] = {}
        self._shares: dict[int, NDArray[np.float64]] = {}
        for code in [1] if labels in ([0, 1], [-1, 1]) else range(len(labels)):
            is_member = codes == code
            examples, rng = (
                Examples(individuals[is_member], individuals[~is_member]),
                np.random.default_rng(self.seed),
            )
            concept = learner.fit(examples, rng, Clock(self.time_limit), exact=self.exact).definition
            covered = extension(self.vocabulary_.index, concept)[individuals]
            self.expressions_[labels[code]] = concept
            # The share of members outside the definition and inside it, smoothed so that neither is ever certain.
            self._shares[code] = np.array(
                [(is_member[side].sum() + 0.5) / (side.sum() + 1) for side in (~covered, covered)]
            )
        self.definitions_ = {label: manchester(each, self.vocabulary_) for label, each in self.expressions_.items()}
        return self

    @property
    def definition_(self) -> str:
        """The definition of the last label, which is True or 1 if there is only one definition."""
        return list(self.definitions_.values())[-1]

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """For each label, how often the examples had it that its definition treats as it treats this individual."""
        covered = self._covered(X)
        shares = np.column_stack(
            [each[inside.astype(int)] for each, inside in zip(self._shares.values(), covered.T, strict=True)]
        )
        if len(self._shares) < len(self.classes_):
            return np.column_stack([1 - shares, shares])
        return shares / shares.sum(axis=1, keepdims=True)

    def predict(self, X: Any) -> NDArray[Any]:
        """With one definition, whether it covers each individual. With several, the likeliest label."""
        check_is_fitted(self)
        if len(self._shares) < len(self.classes_):
            return self.classes_[self._covered(X)[:, 0].astype(int)]
        return self.classes_[self.predict_proba(X).argmax(axis=1)]

    def explain(self, individual: Any) -> Explanation:
        """The facts by which an individual meets, or fails, the only definition or that of its predicted label."""
        [label] = self.predict([individual]).tolist()
        concept = self.expressions_.get(label, next(iter(self.expressions_.values())))
        return explain(self.vocabulary_, concept, individual_id(self.vocabulary_, individual))

    def _covered(self, X: Any) -> NDArray[np.bool_]:
        check_is_fitted(self)
        individuals = self._ids(X)
        return np.column_stack(
            [extension(self.vocabulary_.index, each)[individuals] for each in self.expressions_.values()]
        )

    def _ids(self, X: Any) -> Ids:
        names = np.asarray(X, dtype=object)
        if names.ndim not in (1, 2) or names.shape[1:] not in ((), (1,)):
            raise InputError(f"X is a list or a single column of individuals, not an array of shape {names.shape}")
        return np.array([individual_id(self.vocabulary_, name) for name in names.ravel()], np.int64)

    def __sklearn_clone__(self) -> Self:
        """The usual clone would copy the ontology, which never changes and may hold an open database."""
        return type(self)(**self.get_params(deep=False))

    def __getstate__(self) -> dict[str, Any]:
        """An owlready2 World cannot be pickled, and the learner needs only the index."""
        state = dict(vars(self))
        if not isinstance(self.kb, str | Vocabulary) and (
            isinstance(self.kb, KnowledgeBase) or hasattr(self.kb, "graph")
        ):
            state["kb"] = loaded(self.kb).vocabulary
        return state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.one_d_array = tags.input_tags.string = True
        return tags
