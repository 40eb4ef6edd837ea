"""From a question's text to ranked, explained knowledge points. Start at `mlcore.recipes`."""
