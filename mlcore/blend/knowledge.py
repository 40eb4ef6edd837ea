"""All that the default tagger knows of a bank apart from its network. A quick refresh makes this anew."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from mlcore.blend import names
from mlcore.blend.memory import Memory
from mlcore.blend.ridge import Ridge
from mlcore.blend.vocabulary import Vocabulary
from mlcore.model import Progress, State
from mlcore.questions import Example
from mlcore.tree import Tree


@dataclass
class Knowledge:
    tree: Tree
    labels: np.ndarray  # the tree's columns of the points that have an example
    counts: np.ndarray  # how many each has
    vocabulary: Vocabulary
    memory: Memory
    matcher: sparse.csr_array  # (n-grams, points)
    namesakes: sparse.csr_array  # (labels, labels)

    @classmethod
    def learn(cls, tree: Tree, examples: Sequence[Example], progress: Progress) -> tuple[Self, Ridge]:
        tags = tree.tags(examples)
        labels = np.flatnonzero(tags.sum(0))
        tags = tags[:, labels]
        wording = names.Wording(tree)
        ridge = Ridge(examples, tags, wording.keys)
        memory, matcher = ridge.fit(progress), wording.matcher(ridge.vocabulary)
        namesakes = names.namesakes(matcher[:, labels])
        return cls(tree, labels, tags.sum(0), ridge.vocabulary, memory, matcher, namesakes), ridge

    @cached_property
    def label_of(self) -> np.ndarray:
        """For each of the tree's columns, its place among the labels, or -1."""
        places = np.full(len(self.tree), -1)
        places[self.labels] = np.arange(len(self.labels))
        return places

    @cached_property
    def carriers(self) -> np.ndarray:
        """(labels, remembered): whether the question carries the label."""
        return np.asarray(self.memory.tags.T.astype(bool).toarray(order="C"))

    @cached_property
    def carried_by(self) -> sparse.csr_array:
        """The same as (points, remembered)."""
        tags = self.memory.tags.tocoo()
        return sparse.csr_array((tags.data, (self.labels[tags.col], tags.row)), (len(self.tree), tags.shape[0]))

    @cached_property
    def label_common(self) -> np.ndarray:
        return np.ascontiguousarray(self.memory.common.T)

    @cached_property
    def label_weights(self) -> np.ndarray:
        return np.ascontiguousarray(self.memory.weights.T)

    @cached_property
    def within(self) -> sparse.csr_array:
        """(labels, points), 1 where the label is the point or lies under it."""
        return self.tree.within[self.labels]

    @cached_property
    def counts_within(self) -> np.ndarray:
        return np.asarray(self.counts @ self.within)

    def matches(self, vectors: sparse.csr_array) -> np.ndarray:
        """(questions, points): how well each name matches."""
        present = sparse.csr_array((np.ones_like(vectors.data), vectors.indices, vectors.indptr), vectors.shape)
        return np.asarray((present @ self.matcher).toarray())

    def state(self) -> State:
        parts = {name: getattr(self, name) for name in ("labels", "counts", "matcher", "namesakes")}
        return parts | {"tree": self.tree.state(), "vocabulary": self.vocabulary.state(), "memory": vars(self.memory)}

    @classmethod
    def restore(cls, state: State) -> Self:
        made: State = {
            "tree": Tree.restore(state["tree"]),
            "vocabulary": Vocabulary(**state["vocabulary"]),
            "memory": Memory(**state["memory"]),
        }
        return cls(**state | made)
