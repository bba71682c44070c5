"""The Reformer: LSH attention, reversible layers and the classifier on them."""
