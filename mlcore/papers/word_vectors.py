"""Word vectors: from a file in word2vec's text or binary (.bin) format or GloVe's, or learnt from the bank."""

from pathlib import Path

import numpy as np
from gensim.models import KeyedVectors, Word2Vec

from mlcore.errors import ModelError, gettext_noop
from mlcore.tokens import normal

MOST = 500_000  # the files list the commonest words first


def read(path: str) -> dict[str, np.ndarray]:
    """Each word's vector, under the spelling that tokens have."""
    if not Path(path).is_file():
        raise ModelError(gettext_noop("There is no file of word vectors at %(path)s."), path=path)
    try:
        with Path(path).open("rb") as file:
            counted = len(file.readline(100).split()) == 2  # only word2vec's first line holds two fields
        # gensim would fetch a URL, which an absolute path cannot be taken for.
        found = KeyedVectors.load_word2vec_format(
            str(Path(path).absolute()),
            binary=path.endswith(".bin"),
            no_header=not counted,
            limit=MOST,
            unicode_errors="replace",
        )
    except (OSError, ValueError, EOFError, TypeError) as error:
        # The parser's own message quotes the file, which whoever typed its path may have no right to read.
        raise ModelError(
            gettext_noop("%(path)s cannot be read as word vectors, in word2vec or GloVe format."), path=path
        ) from error
    return {normal(word): found[word] for word in reversed(found.index_to_key) if word}


def learn(sentences: list[list[str]], dimensions: int, seed: int) -> dict[str, np.ndarray]:
    """Skip-gram vectors, centred and scaled to be a network's first ones."""
    model = Word2Vec(vector_size=dimensions, sg=1, window=10, min_count=2, seed=seed, workers=1)
    model.build_vocab(sentences)
    if len(model.wv) < 2:
        return {}
    model.train(sentences, total_examples=len(sentences), epochs=8)
    vectors = model.wv.vectors - model.wv.vectors.mean(0)
    return dict(zip(model.wv.index_to_key, 0.3 * vectors / vectors.std(), strict=True))
