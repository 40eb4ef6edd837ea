"""Finding a knowledge point from a few keys: words of its path, aliases, typos, pinyin and its initials."""

import heapq
import os
import re
import sys
import unicodedata
from bisect import bisect_left
from collections import defaultdict
from functools import cache, lru_cache

from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

from questionbank.models import Bank
from questionbank.tree import Node, Tree, tree_of

_WORD = re.compile(r"[^\W_]+")
_LATIN = re.compile(r"[a-z]{3,}")
_HAN = re.compile(r"[㐀-鿿]")
# How these are often read in mathematics, which is not how they are read most often.
_OTHER_READINGS = "长chang 奇ji 重chong 行hang 似si 称chen 率lu 还huan 传zhuan 乐yue 弹tan 朝zhao 省xing"

# What a word of the query earns, by how it matches a point's own names.
EXACT, START, WORD_START, INSIDE, SOUND, TYPO = 10.0, 8.0, 7.0, 6.0, 4.5, 4.0
INHERITED = 0.4  # the share of that which the points below it get


def search_points(bank: Bank, query: str, limit: int = 20) -> list[Node]:
    """The points in use that best match every word of the query."""
    index = _index(tree_of(bank))
    words = [part for word in _WORD.findall(_fold(query[:100]))[:8] for part in index.parts(word)][:8]
    if not words:
        return []
    matches = [index.scores(word) for word in words]
    totals = {place: sum(scores[place] for scores in matches) for place in set.intersection(*map(set, matches))}
    if not totals:  # a word too many should not hide what the others find
        for scores in matches:
            for place, score in scores.items():
                totals[place] = totals.get(place, 0) + score + EXACT
    for place in index.by_name.get(" ".join(_WORD.findall(_fold(query))), ()):
        totals[place] = totals.get(place, 0) + EXACT * len(words)
    best = heapq.nsmallest(limit, totals, key=lambda place: (-totals[place], index.sizes[place], place))
    return [index.nodes[place] for place in best]


def _fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().replace("ü", "v")


@cache
def _readings() -> tuple[list[str | int], ...]:
    """Tables for `str.translate`: usual pinyin, its initials, and the same two with the other readings."""
    os.environ.setdefault("PYPINYIN_NO_PHRASES", "1")  # its phrases would take most of a web process's memory
    from pypinyin.pinyin_dict import pinyin_dict

    first = " ".join(readings.partition(",")[0] for readings in pinyin_dict.values())
    toneless = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", first).replace("u\u0308", "v"))
    usual = dict(zip(pinyin_dict, map(sys.intern, toneless.split()), strict=True))
    other = usual | {ord(reading[0]): reading[1:] for reading in _OTHER_READINGS.split()}
    codes = list(range(0xA000))  # lists take a quarter of the memory that dictionaries would
    return tuple(
        [sounds[code][:length] if code in sounds else code for code in codes]
        for sounds in (usual, other)
        for length in (None, 1)
    )


def _sounds(text: str) -> str:
    """Every way to type the text in pinyin, with or without its 的."""
    if not _HAN.search(text):
        return ""
    spellings = dict.fromkeys((joined := text.replace(" ", ""), joined.replace("的", "")))
    return "".join({spelling.translate(table): 0 for spelling in spellings for table in _readings()})


class _Index:
    """Points in outline order, so that the points below one are those up to its `end`."""

    def __init__(self, tree: Tree) -> None:
        self.nodes = [node for node in tree if not node.retired]
        self.sizes = [len(node.name) for node in self.nodes]
        self.ends = [0] * len(self.nodes)
        self.by_name: dict[str, list[int]] = defaultdict(list)
        # Each point's names and codes, and their sounds, with a newline before and after each.
        self.names: list[str] = []
        self.sounds: list[str] = []
        above: list[int] = []
        for place, node in enumerate(self.nodes):
            while len(above) >= len(node.path):
                self.ends[above.pop()] = place
            above.append(place)
            names = [" ".join(_WORD.findall(_fold(name))) for name in (node.name, *node.aliases, node.code) if name]
            for name in names:
                self.by_name[name].append(place)
            text = "\n{}\n".format("\n".join(names))
            self.names.append(text)
            self.sounds.append(_sounds(text))
        for place in above:
            self.ends[place] = len(self.nodes)
        self.everything, self.all_sounds = "".join(self.names), "".join(self.sounds)
        self.vocabulary = sorted(set(_LATIN.findall(self.everything)))
        self.descriptions = [_fold(node.description) for node in self.nodes]

    def parts(self, word: str) -> list[str]:
        """Chinese has no spaces, so a word that is in no name is cut into the longest parts that are."""
        if word in self.everything:
            return [word]
        if word.isascii():
            return self._halves(word)
        if not _HAN.search(word) or self._by_sound(word):
            return [word]
        parts, start = [], 0
        while start < len(word):
            lengths = range(1, len(word) - start + 1)
            size = max(
                1, bisect_left(lengths, True, key=lambda size: word[start : start + size] not in self.everything)
            )
            parts.append(word[start : start + size])
            start += size
        return [part for part in parts if len(part) > 1] or [word]

    def _halves(self, word: str) -> list[str]:
        """Pinyin for two levels of a path, typed as one word: the first is a whole name, and the second begins one."""
        if word not in self.all_sounds:
            for cut in range(len(word) - 2, 1, -1):
                if f"\n{word[:cut]}\n" in self.all_sounds and f"\n{word[cut:]}" in self.all_sounds:
                    return [word[:cut], word[cut:]]
        return [word]

    def scores(self, word: str) -> dict[int, float]:
        own = _matches(word, self.names)
        if word.isascii():
            for place, score in _matches(word, self.sounds).items():
                own[place] = max(own.get(place, 0), score - 1)
        elif not own:
            own = self._by_sound(word)
        if not own:
            own = self._by_typo(word)
        scores: dict[int, float] = {}
        for place in sorted(own, key=own.__getitem__):
            if (end := self.ends[place]) > place + 1:
                scores.update(dict.fromkeys(range(place + 1, end), own[place] * INHERITED))
        if len(word) > 2 or not word.isascii():
            scores.update({place: 3.0 for place, text in enumerate(self.descriptions) if word in text})
        for place, score in own.items():
            scores[place] = max(score, scores.get(place, 0))
        return scores

    def _by_sound(self, word: str) -> dict[int, float]:
        """An input method's usual slip is another character with the same sound."""
        sound = word.translate(_readings()[0])
        return {place: SOUND for place, sounds in enumerate(self.sounds) if sound in sounds} if len(word) > 1 else {}

    def _by_typo(self, word: str) -> dict[int, float]:
        if len(word) < (4 if word.isascii() else 3):
            return {}
        allowed = 1 + (len(word) > 7)
        starts = [known[: len(word)] for known in self.vocabulary]
        meant = {
            self.vocabulary[number]
            for choices in (starts, self.vocabulary)
            for _text, _edits, number in process.extract(
                word, choices, scorer=OSA.distance, score_cutoff=allowed, limit=10
            )
        }
        if meant:
            pattern = re.compile("|".join(meant))
            return {place: TYPO for place, text in enumerate(self.names) if pattern.search(text)}
        # With one slip, one half of the word is still right, which leaves few names to compare.
        texts, half = (self.sounds if word.isascii() else self.names), len(word) // 2
        head, tail = word[:half], word[half + 1 :]
        near = {place: text for place, text in enumerate(texts) if head in text or tail in text}
        least = 100 * (1 - (allowed + 0.1) / len(word))
        found = process.extract(word, near, scorer=fuzz.partial_ratio, score_cutoff=least, limit=200)
        return {place: TYPO * likeness / 100 for _text, likeness, place in found}


def _matches(word: str, texts: list[str]) -> dict[int, float]:
    whole, start, word_start = f"\n{word}\n", f"\n{word}", f" {word}"
    return {
        place: EXACT if whole in text else START if start in text else WORD_START if word_start in text else INSIDE
        for place, text in enumerate(texts)
        if word in text
    }


_index = lru_cache(maxsize=2)(_Index)
