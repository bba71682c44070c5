"""Which words decided a verdict."""
