class Refused(Exception):
    """Something that was asked cannot be done. The message says why, in words for the person who asked."""


class UnreadableFile(Refused):
    """A file cannot be read at all, or is past a limit."""
