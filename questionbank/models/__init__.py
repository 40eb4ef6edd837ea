from questionbank.models.bank import Bank
from questionbank.models.imports import Import, ImportChange, ImportNote
from questionbank.models.questions import Image, Origin, Question, Rejection, Revision, Status, Tag
from questionbank.models.tree import Point, Proposal, TreeChange

__all__ = [
    "Bank",
    "Image",
    "Import",
    "ImportChange",
    "ImportNote",
    "Origin",
    "Point",
    "Proposal",
    "Question",
    "Rejection",
    "Revision",
    "Status",
    "Tag",
    "TreeChange",
]
