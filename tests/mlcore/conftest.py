from functools import cache
from pathlib import Path

import pytest
import torch

from mlcore import recipes
from mlcore.bank_files import Bank, rows
from tagger import demo

SMALL = {"hidden": 24, "dimensions": 24, "epochs": 12, "rate": 0.02, "batch": 16}


@pytest.fixture(scope="session")
def starter():
    """The two demo banks as one. Every fifth tagged question is kept back to test with."""
    tagged = [
        row
        for file in sorted(Path(demo.__file__).parent.glob("*.jsonl"))
        for row in rows(file)
        if row.get("knowledge_points")
    ]
    return Bank.of("starter", [row for number, row in enumerate(tagged) if number % 5], tagged[::5])


@pytest.fixture(scope="session")
def encoder(tmp_path_factory, starter):
    """A folder with a tiny, untrained BERT whose word pieces come from the starter bank."""
    from tokenizers import BertWordPieceTokenizer
    from transformers import BertConfig, BertModel, PreTrainedTokenizerFast

    folder, pieces = tmp_path_factory.mktemp("encoder"), BertWordPieceTokenizer()
    pieces.train_from_iterator([one.question.stem for one in starter.train], vocab_size=900, show_progress=False)
    pieces = BertWordPieceTokenizer(dict(zip(sorted(pieces.get_vocab()), range(10_000), strict=False)))
    PreTrainedTokenizerFast(tokenizer_object=pieces._tokenizer).save_pretrained(folder)
    torch.manual_seed(0)
    shape = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
    BertModel(BertConfig(vocab_size=pieces.get_vocab_size(), **shape)).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="session")
def train(starter, request):
    """`train(recipe, **settings)` gives a new small model of the starter bank."""

    def train_(recipe, seed=0, **changes):
        settings = {} if recipe == "names" else SMALL
        if recipe == "bdlan":
            settings = settings | {"rate": 0.01, "epochs": 30, "encoder": request.getfixturevalue("encoder")}
        return recipes.train(recipe, starter.points, starter.train, seed=seed, settings=settings | changes)

    return train_


@pytest.fixture(scope="session")
def trained(train):
    """The same, made once."""
    return cache(train)
