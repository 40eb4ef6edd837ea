"""Whether a pair of single dollar signs encloses a formula, or the first of them is money."""

import re

_AMOUNT = re.compile(r" ?\.?[0-9]")
_LATEX = re.compile(r"\\[A-Za-z]|[\^_]")
_PROSE = re.compile(r"(?<!\S)[A-Za-z]{2,}[.,?!]?[\s(]|[一-鿿][，。；？]|[0-9][，。；？][一-鿿]")
_UNFINISHED = re.compile(r"[\s,;:/(~=+×*–—，、；（一-鿿-]")


def is_formula(text: str, start: int, end: int) -> bool:
    """`text[start:end]` runs from one dollar sign to the next, both included."""
    content = text[start + 1 : end - 1]
    if content.isalnum() and content.isascii():
        return True
    if _AMOUNT.match(content):  # $3 and a book costs $8
        if _LATEX.search(content):
            return not (content[-1].isspace() and len(_PROSE.findall(content)) > 2)
        follower = text[end : end + 1]
        if follower.isdigit() and _UNFINISHED.match(content[-1]):
            return False
        if follower == "$" and content[-1].isspace() and content.rstrip()[-1] in ",.;":
            return False
    elif _LATEX.search(content) or content[0] not in " ).,，。）":
        return True
    elif text[start - 1 : start].isdigit() and content[-1].isdigit():  # 3$ and 8$
        return not _PROSE.search(content)
    # A formula does not end in the middle of a sentence that it contains.
    return not (_PROSE.search(content) and (_UNFINISHED.match(content[-1]) or text[end : end + 1].isalnum()))
