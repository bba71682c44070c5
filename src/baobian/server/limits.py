"""What clients may ask. docs/serving.md states the same figures."""

BODY_BYTES = 2_000_000
TEXTS = 1000
EXPLAINED_TEXTS = 32
CONNECTIONS = 512
CLIENT_SECONDS = 15  # to send the headers, and again to send the body
