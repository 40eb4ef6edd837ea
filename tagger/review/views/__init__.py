"""The review pages, one module each."""
