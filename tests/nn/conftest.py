import os

import pytest

from baobian.nn.reformer import lsh

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # these tests import onnxruntime themselves


@pytest.fixture
def hashings(monkeypatch):
    """The buckets, (rounds, heads, tokens), from each time that any block hashes."""
    found, hash_buckets = [], lsh.hash_buckets

    def record(*arguments):
        found.append(hash_buckets(*arguments))
        return found[-1]

    monkeypatch.setattr(lsh, "hash_buckets", record)
    return found
