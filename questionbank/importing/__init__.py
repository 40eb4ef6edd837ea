"""From a file to a bank: `plan` works out what a file would change, `run` makes it so, and `undo` takes it back."""
