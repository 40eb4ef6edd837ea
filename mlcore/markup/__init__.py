"""The stored form of question text: one parser for display, tokens and heat. Imports neither torch nor Django."""
