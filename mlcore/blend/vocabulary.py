"""The n-grams that a model knows, and a question as a TF-IDF vector over them."""

from typing import Self

import numpy as np
from scipy import sparse

from mlcore.blend.grams import KEYS, VIEW_SHIFT, VIEWS, Reading
from mlcore.model import State

FAIR_SHARE = 0.35
WELL_READ = 1000  # questions, before which many ordinary words are still unknown


class Vocabulary:
    """Columns run from the commonest n-gram to the rarest."""

    def __init__(self, keys: np.ndarray, counts: np.ndarray, questions: int) -> None:
        self.keys, self.counts, self.questions = keys, counts, questions
        self.columns = np.full(KEYS, len(keys), np.int32)  # every unknown key shares one column past the end
        self.columns[keys] = np.arange(len(keys))
        self.rarity = (1 + np.log((questions + 2) / (np.append(counts, 1).clip(1) + 1))).astype(np.float32)

    @classmethod
    def learn(cls, questions: sparse.csr_array, other_keys: np.ndarray) -> Self:
        """The n-grams present in the questions, and some other distinct keys."""
        keys, counts = np.unique(np.concatenate([questions.indices, other_keys]), return_counts=True)
        counts -= np.isin(keys, other_keys)
        order = np.argsort(-counts, kind="stable")
        return cls(keys[order].astype(np.int32), counts[order].astype(np.int32), questions.shape[0])

    def __len__(self) -> int:
        return len(self.keys) + 1

    def renumbered(self, by_key: sparse.csr_array) -> sparse.csr_array:
        """The matrix with a column for each known n-gram, in place of one for each key."""
        return sparse.csr_array(
            (by_key.data.copy(), self.columns[by_key.indices], by_key.indptr.copy()), (by_key.shape[0], len(self))
        )

    def vectors(self, present: sparse.csr_array) -> sparse.csr_array:
        """Each view has the same length, so a dot product is the mean of the views' cosines.

        An n-gram counts once however often it occurs. Entries keep their order in `present`.
        """
        vectors = self.renumbered(present)
        values = self.rarity[vectors.indices]
        rows = np.repeat(np.arange(present.shape[0]) * len(VIEWS), np.diff(present.indptr))
        views = rows + (present.indices >> VIEW_SHIFT)
        lengths = np.sqrt(np.bincount(views, values**2) * len(VIEWS), dtype=np.float32)
        vectors.data = values / lengths[views]
        return vectors

    def rarity_of(self, reading: Reading) -> np.ndarray:
        """Each token's."""
        return np.asarray(self.rarity[self.columns[reading.token_keys()]])

    def understands(self, reading: Reading) -> np.ndarray:
        """Which questions have maths, or a fair share of known words. Nothing can be said of the others."""
        keys, owners = reading.words()
        known = np.bincount(owners, self.columns[keys] < len(self.keys), len(reading))
        needed = FAIR_SHARE * min(1, self.questions / WELL_READ) * np.bincount(owners, minlength=len(reading))
        return np.asarray((known > needed) | reading.has_maths())

    def state(self) -> State:
        return {"keys": self.keys, "counts": self.counts, "questions": self.questions}
