"""How well a question matches each point's name, aliases and description. This needs no tagged question."""

from functools import cache

import numpy as np
from scipy import sparse

from mlcore.blend import glossary, grams
from mlcore.blend.grams import Reading
from mlcore.blend.vocabulary import Vocabulary
from mlcore.questions import Question
from mlcore.tree import Tree, indicator

DESCRIPTION = 0.3  # the weight of a word that is in the description alone
CUE = 0.5  # the weight of a cue, beside the word that it stands for
NAMESAKES = 12
BLOCK = 1024


class Wording:
    """The n-grams that stand for each point."""

    def __init__(self, tree: Tree) -> None:
        named = _prose([" ; ".join([point.name, *point.aliases]) for point in tree.points])
        self.words = named.maximum(_prose([point.description for point in tree.points]) * DESCRIPTION).tocsr()
        self.cues, self.cued_words = _cues()
        self.keys = np.unique(np.concatenate([self.words.indices, self.cues.indices]))

    def matcher(self, vocabulary: Vocabulary) -> sparse.csr_array:
        """(n-grams, points). Words that are rare, in the tree and in the bank, count most."""
        words, cued_words, cues = map(vocabulary.renumbered, (self.words, self.cued_words, self.cues))
        words = words.tocoo()
        among_names = 1 + np.log((words.shape[0] + 1) / (np.bincount(words.col)[words.col] + 1))
        words.data *= among_names * vocabulary.rarity[words.col]
        words.data /= np.sqrt(np.bincount(words.row, words.data))[words.row]
        # A cue stands in for a word only in the names that hold most of that word.
        held = ((words > 0).astype(np.float32) @ cued_words.T).toarray() >= 0.7 * np.diff(self.cued_words.indptr)
        worth = sparse.csr_array((words @ cued_words.T).toarray() * held * CUE)
        return (words + worth @ cues).T.tocsr().astype(np.float32)


def namesakes(matcher: sparse.csr_array) -> sparse.csr_array:
    """(points, points): column j holds the likeness of the names nearest to j's, wherever they are in the tree."""
    unit = (matcher @ sparse.diags_array((matcher**2).sum(0).clip(1e-9) ** -0.5)).tocsr()
    by_point, blocks = unit.T.tocsr(), []
    for start in range(0, max(1, by_point.shape[0]), BLOCK):
        alike = (by_point[start : start + BLOCK] @ unit).toarray() ** 2
        np.fill_diagonal(alike[:, start:], 0)
        alike[alike < np.sort(alike, axis=1)[:, -NAMESAKES:][:, :1].clip(0.01)] = 0
        blocks.append(sparse.csr_array(alike))
    return sparse.vstack(blocks).T.tocsr()


@cache
def _cues() -> tuple[sparse.csr_array, sparse.csr_array]:
    """A row for each word that the glossary leads to: the keys of its cues, and its own."""
    entries = [([f"${cue}$" for cue in cues.split()], words) for cues, words in glossary.SYMBOLS.items()]
    entries += [(cues.split(), words) for cues, words in glossary.WORDS.items()]
    rows = [({grams.phrase_key(cue) for cue in cues}, word) for cues, words in entries for word in words.split()]
    return indicator([keys for keys, _ in rows], grams.KEYS), _prose([word for _, word in rows])


def _prose(texts: list[str]) -> sparse.csr_array:
    present = Reading([Question(text) for text in texts]).present
    present.data[present.indices >> grams.VIEW_SHIFT != grams.PROSE] = 0
    present.eliminate_zeros()
    return present
