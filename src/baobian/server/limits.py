"""What one request may ask. docs/serving.md states the same figures."""

BODY_BYTES = 2_000_000
TEXTS = 1000
EXPLAINED_TEXTS = 32
