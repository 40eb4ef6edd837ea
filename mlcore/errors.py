"""Failures that a user can act on. Their messages are written to be shown."""


class ModelError(Exception):
    """A model cannot be trained or loaded, for the reason given."""


class TooFewExamples(ModelError):
    def __init__(self, missing: int) -> None:
        super().__init__(f"Training needs {missing} more tagged question{'' if missing == 1 else 's'}.")
        self.missing = missing
