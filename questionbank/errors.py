class Refused(Exception):
    """Something that was asked cannot be done. The message says why, in words for the person who asked."""


class Conflict(Refused):
    """Someone or something else got there first. Looking again, or waiting, may help."""


class UnreadableFile(Refused):
    """A file cannot be read at all, or is past a limit."""
