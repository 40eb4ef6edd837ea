"""Each recipe's adjustable settings. A field's metadata holds its help text and its range or choices."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, TypeVar

from mlcore.errors import ModelError, gettext_noop

TRUTH = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}
_WRONG_KIND = {
    bool: gettext_noop("The setting %(name)s must be true or false, not “%(given)s”."),
    int: gettext_noop("The setting %(name)s must be a whole number, not “%(given)s”."),
    float: gettext_noop("The setting %(name)s must be a number, not “%(given)s”."),
}


def setting(default: Any, text: str, **limits: Any) -> Any:
    """`limits` is `between=(lowest, highest)` or `choices=(...)`."""
    return field(default=default, metadata={"help": text, **limits})


@dataclass(frozen=True)
class Settings:
    """A recipe with nothing to adjust."""


@dataclass(frozen=True)
class TrainingSettings(Settings):
    length: int = setting(120, gettext_noop("Tokens read from each question"), between=(8, 512))
    hidden: int = setting(128, gettext_noop("Size of the LSTM's state in each direction"), between=(4, 1024))
    dimensions: int = setting(128, gettext_noop("Size of word, formula and label vectors"), between=(4, 1024))
    batch: int = setting(32, gettext_noop("Questions in each step"), between=(1, 4096))
    rate: float = setting(0.003, gettext_noop("Adam's learning rate"), between=(1e-7, 1.0))
    dropout: float = setting(0.5, gettext_noop("Share of units dropped in training"), between=(0.0, 0.9))
    epochs: int = setting(40, gettext_noop("Most passes over the questions"), between=(1, 1000))


@dataclass(frozen=True)
class PaperSettings(TrainingSettings):
    vectors: str = setting("", gettext_noop("File of pretrained word vectors, in word2vec or GloVe format"))
    patience: int = setting(4, gettext_noop("Passes without a gain before stopping"), between=(1, 1000))


@dataclass(frozen=True)
class LabsSettings(PaperSettings):
    attention: bool = setting(True, gettext_noop("Label-semantic attention"))
    smoothing: bool = setting(True, gettext_noop("Multi-label smoothing"))
    alpha: float = setting(8.0, gettext_noop("Weight of the true points in the smoothed target"), between=(0.1, 100.0))
    formulas: str = setting(
        "text",
        gettext_noop("Formulas are embedded whole, split like text, or dropped"),
        choices=("embed", "text", "drop"),
    )


@dataclass(frozen=True)
class BdlanSettings(PaperSettings):
    encoder: str = setting(
        "", gettext_noop("Hub id or folder of a BERT-like encoder; if empty, one for the bank's language")
    )
    tune: str = setting(
        "gpu", gettext_noop("When the encoder is fine-tuned, not frozen"), choices=("gpu", "always", "never")
    )
    encoder_rate: float = setting(
        0.00003, gettext_noop("The learning rate of a fine-tuned encoder"), between=(1e-8, 1.0)
    )
    reading: str = setting(
        "encoder",
        gettext_noop("Token vectors: the encoder's, fixed word vectors, or vectors learnt from nothing"),
        choices=("encoder", "fixed", "learnt"),
    )
    lstm: bool = setting(True, gettext_noop("BiLSTM over the token vectors"))
    label_vectors: bool = setting(True, gettext_noop("Attend with the points' names"))
    attention: bool = setting(True, gettext_noop("Doc-label attention"))


S = TypeVar("S", bound=Settings)


def adjusted(settings: S, changes: Mapping[str, object]) -> S:
    """The settings with the changes made. Values may be text, as typed on a command line."""
    known = {one.name: one for one in fields(settings)}
    values: dict[str, Any] = {}
    for name, given in changes.items():
        if name not in known:
            message = gettext_noop("There is no setting called %(name)s. This recipe has: %(known)s.")
            raise ModelError(message, name=name, known=", ".join(known) or "-")
        kind, limits, text = type(getattr(settings, name)), known[name].metadata, str(given).strip()
        try:
            values[name] = value = TRUTH[text.lower()] if kind is bool else kind(text)
        except (KeyError, ValueError):
            raise ModelError(_WRONG_KIND[kind], name=name, given=text) from None
        if "choices" in limits and value not in limits["choices"]:
            message = gettext_noop("The setting %(name)s must be one of %(choices)s, not “%(given)s”.")
            raise ModelError(message, name=name, choices=", ".join(limits["choices"]), given=text)
        if "between" in limits and not limits["between"][0] <= value <= limits["between"][1]:
            message = gettext_noop("The setting %(name)s must be between %(least)s and %(most)s.")
            raise ModelError(message, name=name, least=limits["between"][0], most=limits["between"][1])
    return replace(settings, **values)
