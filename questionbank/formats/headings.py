"""What a table's columns hold, guessed from their English or Chinese headings."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import lru_cache

from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _


class Role(TextChoices):
    ID = "id", _("Id")
    STEM = "stem", _("Stem")
    OPTION = "option", _("One option")
    OPTIONS = "options", _("All options")
    ANSWER = "answer", _("Answer")
    SOLUTION = "solution", _("Solution")
    TAGS = "tags", _("Knowledge points")
    LEVEL = "level", _("One level of a point's path")
    MACHINE_TAGS = "machine_tags", _("Points given by a machine")
    COMPLETE = "complete", _("Whether the tags are complete")
    SOURCE = "source", _("Source of the id")
    IMAGES = "images", _("Images")
    EXTRA = "extra", _("Keep as a column")
    IGNORE = "ignore", _("Leave out")


# Best first: where several columns claim a role that only one can have, the others are kept as ordinary columns.
_HEADINGS = {
    Role.ID: "id queid quesid questionid itemid problemid externalid qid uuid 题目id 试题id 题目编号 试题编号 "
    "编号 题号 questionnumber questionno number no num # 序号",
    Role.STEM: "stem questionstem questiontext quescontent question problem problemtext prompt content body text "
    "questions 题干 题干内容 题目内容 试题内容 试题题干 题目 试题 题面 问题 内容 題幹 題目",
    Role.OPTIONS: "options choices answeroptionlist quesoptions answeroptions answerchoices 选项 备选项 選項",
    Role.ANSWER: "answer correctanswer answervalue quesanswer answerkey correctoption correct answers "
    "答案 正确答案 参考答案 标准答案",
    Role.SOLUTION: "solution explanation answeranalysis quesanalysis workedsolution analysis rationale solutions "
    "解析 答案解析 试题解析 题目解析 详解 解答 分析",
    Role.TAGS: "knowledgepoints knowledgepoint knowledgepointroutes knowledgepointpath tags tag labels label topics "
    "topic skills skill concepts concept kp point 知识点 知识点名称 知识点路径 "
    "知识点编码 考点 标签 知識點",
    Role.LEVEL: "knowname",
    Role.MACHINE_TAGS: "machineknowledgepoints",
    Role.COMPLETE: "tagscomplete",
    Role.SOURCE: "importsource",
    Role.IMAGES: "importimages",
    Role.IGNORE: "importproblem",
}
_KNOWN = {name: (role, rank) for role, names in _HEADINGS.items() for rank, name in enumerate(names.split())}
_REPEATABLE = {Role.OPTION, Role.TAGS, Role.LEVEL, Role.MACHINE_TAGS, Role.EXTRA, Role.IGNORE}
_OPTION = re.compile(r"(?:option|choice|opt|选项|選項|备选项)([a-z]|\d\d?)|([a-z])(?:选项|项)|([a-h])")
_LEVEL = re.compile(
    r"(?:knowledgepoint|kp|topic|知识点)?(?:level|lv|l|层级)(\d\d?)|第?([一二三四五六七八九\d])级(?:知识点|考点|目录|标签|分类)?"
)
_NUMBERED_TAG = re.compile(r"(?:knowledgepoint|kp|tag|topic|知识点|考点|标签)[\d一二三四五]")
# These make a path only in company: "chapter" by itself is an ordinary column.
_DIVISIONS = {
    "module": 1,
    "模块": 1,
    "unit": 2,
    "单元": 2,
    "chapter": 3,
    "章": 3,
    "章节": 3,
    "section": 4,
    "节": 4,
    "小节": 5,
}


@lru_cache(maxsize=4096)
def plain(heading: str) -> str:
    """A heading without its case, spacing, punctuation and remarks: "* Option_A (required)" gives "optiona"."""
    text = unicodedata.normalize("NFKC", heading).casefold()
    return re.sub(r"[^\w#]|_", "", re.sub(r"(?<=.)\([^()]*\)\W*$", "", text))


def role_of(heading: str) -> Role:
    """The role that a heading suggests by itself."""
    name = plain(heading)
    if name in _KNOWN:
        return _KNOWN[name][0]
    for pattern, role in ((_OPTION, Role.OPTION), (_LEVEL, Role.LEVEL), (_NUMBERED_TAG, Role.TAGS)):
        if pattern.fullmatch(name):
            return role
    return Role.EXTRA


def guess_roles(headings: Iterable[str], chosen: Mapping[str, str]) -> dict[str, Role]:
    """A role for each heading. What a person has `chosen` comes before any guess."""
    roles = {heading: Role(chosen[heading]) if heading in chosen else role_of(heading) for heading in headings}
    guessed = [heading for heading in roles if heading not in chosen]
    if len(divisions := [heading for heading in guessed if plain(heading) in _DIVISIONS]) > 1:
        roles.update(dict.fromkeys(divisions, Role.LEVEL))
    letters = {plain(heading) for heading in roles}
    for heading in guessed:
        if roles[heading] == Role.OPTION and len(plain(heading)) == 1 and not {"a", "b"} <= letters:
            roles[heading] = Role.EXTRA
    taken = set()
    for heading in sorted(roles, key=lambda one: (one not in chosen, _KNOWN.get(plain(one), (None, 0))[1])):
        if roles[heading] in taken:
            roles[heading] = Role.EXTRA
        elif roles[heading] not in _REPEATABLE:
            taken.add(roles[heading])
    return roles


def in_order(headings: list[str]) -> list[str]:
    """Option or level columns in the order that their headings give, or else as they stand."""
    ranks = {heading: _rank(plain(heading)) for heading in headings}
    return sorted(headings, key=ranks.__getitem__) if all(ranks.values()) else headings


def stays_ordinary(heading: str) -> bool:
    """Whether a column of this name is kept as it is, whatever stands beside it."""
    return role_of(heading) == Role.EXTRA and plain(heading) not in _DIVISIONS


def _rank(name: str) -> int:
    match = _LEVEL.fullmatch(name) or _OPTION.fullmatch(name)
    if not match:
        return _DIVISIONS.get(name, 0)
    mark = match[match.lastindex or 0]
    return int(mark) + 1 if mark.isdigit() else ord(mark) if mark.isascii() else int(unicodedata.numeric(mark)) + 1
