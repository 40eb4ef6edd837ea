"""What the quiz formats share: lettered answers, matching pairs and Moodle's categories."""

import re
from string import ascii_uppercase

from questionbank.formats.record import Path, Record

# Moodle removes > from a tag, so a path in one is written with this.
PATH_SEPARATOR = " › "
MACHINE = "machine: "

_CONTEXT = re.compile(r"\$\w+\$|top")
_DEFAULT = re.compile(r"Default for |默认|.*的?默认值?$")


def letters(right: list[bool]) -> str:
    """The answer to a choice question: `B`, or `AC`."""
    return "".join(letter for letter, is_right in zip(ascii_uppercase, right, strict=False) if is_right)


def set_pairs(record: Record, pairs: list[tuple[str, str]]) -> None:
    """Store a matching question: its prompts under the stem, and what they match as options."""
    record.options = sorted({match for _, match in pairs})
    prompts = list(enumerate(((prompt, match) for prompt, match in pairs if prompt), 1))
    record.stem += "".join(f"\n({number}) {prompt}" for number, (prompt, _) in prompts)
    record.answer = "; ".join(
        f"({number}) {letters([option == match for option in record.options])}" for number, (_, match) in prompts
    )


def category_path(category: str) -> Path:
    """`$course$/top/Algebra/Speed, km//h` without the levels that Moodle adds itself."""
    names = [name.replace("\0", "/").strip() for name in category.replace("//", "\0").split("/")]
    names = [name for name in names if name]
    while names and _CONTEXT.fullmatch(names[0]):
        del names[0]
    return tuple(names[1:] if names and _DEFAULT.match(names[0]) else names)


def set_tags(record: Record, category: Path, tags: list[str]) -> None:
    record.tags = [category] if category else []
    for tag in filter(None, map(str.strip, tags)):
        path = tuple(tag.removeprefix(MACHINE).split(PATH_SEPARATOR))
        if tag.startswith(MACHINE):
            record.machine_tags.append(path)
        elif path != category and path != category[-1:]:
            record.tags.append(path if len(path) > 1 else tag)


def lines(*texts: str) -> str:
    return "\n".join(text for text in texts if text)
