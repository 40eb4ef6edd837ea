"""The neural networks, one to a file, and the loop that trains them.

Shapes in comments: b questions, n tokens, d vector size, k LSTM size, l labels, s suggestions.
"""
