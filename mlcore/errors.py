"""Failures that a user can act on. Their messages are written to be shown."""


def gettext_noop(message: str) -> str:
    """Marks a message for the site's catalogue of translations."""
    return message


class ModelError(Exception):
    """A model cannot be trained or loaded. A site shows `gettext(message) % values`."""

    def __init__(self, message: str, **values: object) -> None:
        super().__init__(message % values if values else message)
        self.message, self.values = message, values


class TooFewExamples(ModelError):
    def __init__(self, missing: int) -> None:
        super().__init__(f"Training needs {missing} more tagged question{'' if missing == 1 else 's'}.")
        self.missing = missing
