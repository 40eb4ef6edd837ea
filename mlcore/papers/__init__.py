"""The recipes that follow the two papers, and the experiments that test the papers' claims."""
