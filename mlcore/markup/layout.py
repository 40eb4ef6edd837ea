r"""A formula's symbol layout tree, and its tuples as TangentCFT defines them.

Symbols are typed: `V!x` variable, `N!2` number, `T!sin` word, `F!` fraction, `R!` root, `M!()1x2` brackets or a
matrix with its rows and columns, `W!` the absent base of a script. An operator is itself. Relations are `n` next,
`a` above, `b` below, `o` over, `u` under, `c` before and above, `w` within and `e` the next element.
Braces, spacing and typefaces leave no trace, so `x^2` and `{{x}^{2}}` have one tree.
"""

import re
import unicodedata
from dataclasses import dataclass, field
from itertools import pairwise

from mlcore.markup.lexer import ARGUMENTS, SAME, SILENT, SIZED
from mlcore.markup.repair import repair

END = "0!"


@dataclass(slots=True, eq=False)
class Node:
    symbol: str
    children: list[tuple[str, "Node"]] = field(default_factory=list, repr=False)


def tuples(latex: str, window: int = 2) -> list[tuple[str, str, str]]:
    """Every pair of symbols at most `window` edges apart with the path between them, and the end of every line."""
    found = []
    root = tree(latex)
    waiting = [root] if root else []
    while waiting:
        node = waiting.pop()
        reached = node.children
        for distance in range(1, window + 1):
            found += [(node.symbol, other.symbol, path) for path, other in reached]
            if distance < window:
                reached = [(path + step, child) for path, other in reached for step, child in other.children]
        if all(relation != "n" for relation, _ in node.children):
            found.append((node.symbol, END, "n"))
        waiting += [child for _, child in reversed(node.children)]
    return found


def tree(latex: str) -> Node | None:
    """The first symbol on the main line, or None if nothing is drawn. Broken LaTeX gives the tree of what is there."""
    builder = _Builder()
    for piece in repair(latex):
        builder.read(piece.text)
    return builder.finish()


_FUNCTION = re.compile("arcsin|arccos|arctan|sin|cos|tan|cot|sec|csc|log|lim|max|min|exp|gcd|det|ln|lg")
_GREEK = re.compile(
    r"(?i)alpha|beta|gamma|delta|epsilon|zeta|eta|theta|iota|kappa|lambda|mu|nu|xi|pi|rho|sigma|tau|upsilon|phi|chi"
    r"|psi|omega"
)
_WORDS = frozenset((r"\text", r"\textrm", r"\textbf", r"\textit", r"\textnormal", r"\operatorname"))
_UNSEEN = (r"\color", r"\textcolor", r"\hspace", r"\kern", r"\mkern", r"\rule", r"\hskip", r"\mskip")
_RAISED = {"'": "'", "′": "'", "°": r"\circ", r"\degree": r"\circ", "²": "N!2", "³": "N!3"}
_MATRIX_FENCES = {"pmatrix": "()", "bmatrix": "[]", "Bmatrix": r"\{\}", "vmatrix": "||", "cases": r"\{"}
_STACKS = {r"\frac": "F!", r"\binom": "M!()2x1", r"\overset": "F!over", r"\stackrel": "F!over", r"\underset": "F!under"}


@dataclass(slots=True)
class _Frame:
    """A line that is being read. `kind` is argument, option, word, fence or matrix; `cells` holds the finished ones."""

    kind: str
    owner: Node
    relation: str = "w"
    line: list[Node] = field(default_factory=list)
    cells: list[list[Node]] = field(default_factory=list)
    rows: int = 1
    braces: int = 0  # open braces that only group
    wanted: list[tuple[Node, str]] = field(default_factory=list)  # where the next arguments go, last first


class _Builder:
    def __init__(self) -> None:
        self.top = Node("")
        self.frames = [_Frame("argument", self.top)]

    def read(self, text: str) -> None:
        frame = self.frames[-1]
        if text[:1] == "\\" and (size := SIZED.match(text)):
            text = text[size.end() :].replace(".", r"\right." if size[0] == r"\right" else "")
        if text in _RAISED and frame.line and frame.kind != "word":
            frame.line[-1].children.append(("a", Node(_RAISED[text])))
            return
        if not text.startswith(r"\&"):
            text = SAME.get(text, text)
        if text == "{":
            self._open_brace(frame)
        elif text == "}":
            self._close_brace()
        elif text in _WORDS:
            frame.wanted.append((self.top, "word"))
        elif not text.strip() or text in SILENT or text.startswith(_UNSEEN):
            return
        elif frame.kind == "word":
            frame.line.append(Node(text))
        elif not self._structure(text, frame):
            self._symbol(text, frame)

    def finish(self) -> Node | None:
        while self.frames:
            self._close()
        return self.top.children[0][1] if self.top.children else None

    def _structure(self, text: str, frame: _Frame) -> bool:
        if text in ("^", "_"):
            base = frame.line[-1] if frame.line else self._place(Node("W!"))
            frame.wanted.append((base, "a" if text == "^" else "b"))
        elif text == "[" and frame.wanted and frame.wanted[-1][0].symbol == "R!":
            self.frames.append(_Frame("option", frame.wanted[-1][0], "c"))
        elif text in ("(", "[", r"\{"):
            self.frames.append(_Frame("fence", self._place(Node(f"M!{text}"))))
        elif text in (")", "]", r"\}", r"\right.") and frame.kind in ("fence", "option") and not frame.braces:
            if frame.kind == "fence" and text != r"\right.":
                frame.owner.symbol += text
            self._close()
        elif text.startswith(r"\begin{"):
            fences = _MATRIX_FENCES.get(text[7:].partition("}")[0], "")
            self.frames.append(_Frame("matrix", self._place(Node(f"M!{fences}"))))
        elif text.startswith(r"\end{"):
            self._close_fences()
            if self.frames[-1].kind == "matrix":
                self._close()
        elif (frame.kind, text) in (("fence", ","), ("matrix", "&"), ("matrix", "\\\\")):
            frame.cells.append(frame.line)
            frame.line = []
            frame.rows += text == "\\\\"
        else:
            return text in (r"\right.", "\\\\")
        return True

    def _symbol(self, text: str, frame: _Frame) -> None:
        if text in _STACKS:
            node = self._place(Node(_STACKS[text]))
            frame.wanted += [(node, "u"), (node, "o")]
        elif text in ARGUMENTS:  # a root, an accent or a box
            node = self._place(Node("R!" if text == r"\sqrt" else text))
            frame.wanted.append((node, "w"))
        else:
            self._place(Node(_typed(text)))
            if text in "nstcgmxpd":
                _gather_function(frame.line)

    def _place(self, node: Node) -> Node:
        frame = self.frames[-1]
        if frame.wanted and frame.wanted[-1][1] != "word":  # an argument without braces, as in x^\frac12
            owner, relation = frame.wanted.pop()
            owner.children.append((relation, node))
        else:
            frame.line.append(node)
        return node

    def _open_brace(self, frame: _Frame) -> None:
        if not frame.wanted:
            frame.braces += 1
            return
        owner, relation = frame.wanted.pop()
        self.frames.append(_Frame("word" if relation == "word" else "argument", owner, relation))

    def _close_brace(self) -> None:
        self._close_fences()
        if self.frames[-1].braces:
            self.frames[-1].braces -= 1
        elif len(self.frames) > 1:
            self._close()

    def _close_fences(self) -> None:
        while self.frames[-1].kind in ("fence", "option") and not self.frames[-1].braces:
            self._close()

    def _close(self) -> None:
        frame = self.frames.pop()
        if frame.kind == "word":
            if word := "".join(node.symbol for node in frame.line)[:40]:
                self._place(Node(_typed(word)))
            return
        cells = [line for line in (*frame.cells, frame.line) if line]
        owner = frame.owner
        if frame.kind == "fence" and len(cells) == 1 == len(cells[0]) and re.match("M![0-9]", cells[0][0].symbol):
            owner.symbol += cells[0][0].symbol[2:]  # a bare matrix in brackets is a bracketed matrix
            owner.children += cells[0][0].children
            return
        if frame.kind in ("fence", "matrix"):
            rows = max(1, frame.rows - (not frame.line))
            owner.symbol += f"{rows}x{-(-len(cells) // rows)}"
        for line in cells:
            for node, following in pairwise(line):
                node.children.append(("n", following))
        for line, following_line in pairwise(cells):
            line[0].children.append(("e", following_line[0]))
        if cells:
            owner.children.append((frame.relation, cells[0][0]))


def _typed(text: str) -> str:
    if text[0] == "\\":
        name = text[1:]
        return f"V!{name}" if _GREEK.fullmatch(name) else f"T!{name}" if _FUNCTION.fullmatch(name) else text
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text)
    if text.replace(".", "", 1).isdigit():
        return f"N!{text}"
    if not text[0].isalpha():
        return text
    return f"V!{text}" if len(text) == 1 and text < "\u2e80" else f"T!{text}"


def _gather_function(line: list[Node]) -> None:
    """`sin` typed without its backslash is the function, not three variables."""
    for length in (3, 2):
        letters = line[-length:]
        name = "".join(node.symbol.removeprefix("V!") for node in letters)
        if len(name) == length == len(letters) and _FUNCTION.fullmatch(name) and not any(n.children for n in letters):
            line[-length:] = [Node(f"T!{name}")]
            return
