"""The two papers' experiments, run on bank files. `python -m mlcore.experiments` needs no Django."""
