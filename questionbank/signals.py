"""What happened in a bank, for whatever is built on it.

Each is sent inside the transaction that makes the change, with `sender=Bank` and the argument `bank`.
`questions` is a queryset, because it may be the whole bank.
"""

from django.dispatch import Signal

# questions: they are new, or back from the archive.
questions_added = Signal()
# questions: their text has a new revision.
questions_edited = Signal()
# questions: they are being archived or deleted.
questions_withdrawn = Signal()
# questions, author: an import, a bulk action or a tree edit changed their tags or status.
tags_changed = Signal()
# merged: {id of a point that has left the tree: id of the point that takes its place}.
points_merged = Signal()
# point_ids: they may no longer be suggested, being retired or about to be deleted.
points_withdrawn = Signal()
# Any change of the tree, the two above included.
tree_changed = Signal()
# original: the bank whose tree this one starts from; point_ids: {id there: id here}.
bank_copied = Signal()
