"""Which dollar signs delimit a formula, and which are money or strays."""

import re

_AMOUNT = re.compile(r" ?\.?[0-9]")
_LATEX = re.compile(r"\\[A-Za-z]|[\^_]")
_PROSE = re.compile(r"(?<!\S)[A-Za-z]{2,}[.,?!]?[\s(]|[一-鿿][，。；？]|[0-9][，。；？][一-鿿]")
_UNFINISHED = re.compile(r"[\s,;:/(~=+×*–—，、；（一-鿿-]")
_COMMAND_LAST = re.compile(r"\\[A-Za-z]+ $")
_LAST_WORD = re.compile(r"\$\$(?=[!-#%-~]{0,80}[=(\\])[!-#%-~]{1,80}(?=\$\$(?:[\s,.?]|$))")
_NEXT_WORD = re.compile(r"\$\$(?:(?! [A-Za-z]{2,} )[ -#%-~]){1,80}(?=\$\$)")


def is_formula(text: str, start: int, end: int) -> bool:
    """`text[start:end]` runs from one dollar sign to the next, both included."""
    content = text[start + 1 : end - 1]
    if content.isalnum() and content.isascii():
        return True
    if "\\(" in content and "\\)" in content:  # $3 for \(x^2\), or $8
        return False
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


def true_end(text: str, start: int, end: int) -> int:
    r"""Where the content of a `$$` formula ends, given that it first seems to end, after a space, at `end`.

    Tools that wrap each maths-like word in `$$` also do so inside formulas: `$$\lim_{x\to $$2$$} $$f(x)$$`.
    """
    content = text[start:end]
    if _balanced(content):
        stray = None if _COMMAND_LAST.search(content[-20:]) else _LAST_WORD.match(text, end)
        return stray.end() if stray else end
    position = end
    while (word := _NEXT_WORD.match(text, position)) and word.end() - end < 200:
        position = word.end()
        if not text[position - 1].isspace() and _balanced(text[start:position]):
            return position
    return end


def _balanced(latex: str) -> bool:
    return latex.count("{") <= latex.count("}") and latex.count(r"\begin") <= latex.count(r"\end")
