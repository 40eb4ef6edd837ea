"""Pretrained word vectors from a file in word2vec's text or binary (.bin) format, or GloVe's."""

from pathlib import Path

import numpy as np
from gensim.models import KeyedVectors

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
