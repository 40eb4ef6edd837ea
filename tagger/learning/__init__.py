"""Model versions, the suggestions that they store, and retraining."""
