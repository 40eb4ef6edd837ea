"""The default tagger: LABS, a memory of the tagged questions, the tree and the points' names, weighed together.

grams and vocabulary turn text into features; memory, names and reader each score the points from it; signals
gathers what they say of each candidate; ranker learns how to weigh that; heat traces it back to the text.
"""
