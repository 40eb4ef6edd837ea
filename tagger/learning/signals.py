from django.dispatch import Signal

# bank, version: sent inside the transaction that makes it the live one.
went_live = Signal()
