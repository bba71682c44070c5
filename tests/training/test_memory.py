import platform

import numpy as np
import psutil
import pytest
import torch

from baobian import BaobianError
from baobian.errors import Parameter
from baobian.training import loop, memory
from baobian.training.config import TrainConfig, set_up
from baobian.training.examples import Examples
from tests.toy_data import QUICK, SMALL, reviews

CPU = torch.device("cpu")


def fit_long_texts(architecture, **settings):
    settings = QUICK | SMALL[architecture] | {"word2vec": "none", "epochs": 1, "window": 400} | settings
    setup = set_up(TrainConfig(architecture, settings=settings), reviews())
    examples = Examples.labelled([np.ones((400, 2), np.int32)] * 12, np.arange(12) % 2, 2)
    return loop.fit(setup.model, setup.recipe, examples, examples, seed=0, device=CPU)


@pytest.mark.parametrize(
    ("settings", "cure"),
    [({"ff_width": 10**11}, "the network's width or depth"), ({"embedding.width": 10**11}, "embedding.width or max")],
)
def test_a_network_too_large_to_build_is_refused_with_the_setting_to_lower(settings, cure):
    with pytest.raises(BaobianError, match=f"GB of memory.*\nLower {cure}"):
        set_up(TrainConfig("reformer", settings=SMALL["reformer"] | {"positions": "sinusoidal"} | settings), reviews())


@pytest.mark.parametrize(("megabytes", "keys"), [(4, ["batch_tokens"]), (1, ["batch_tokens", "window"])])
def test_a_step_too_large_is_refused_with_settings_that_fit(monkeypatch, megabytes, keys):
    monkeypatch.setattr(memory, "total_memory", lambda _device: megabytes * 10**6)
    with pytest.raises(BaobianError, match="Read fewer tokens") as refusal:
        fit_long_texts("transformer")
    (cure,) = (part.value for part in refusal.value.args if isinstance(part, Parameter))
    assert list(cure) == keys
    assert fit_long_texts("transformer", **cure)


def test_a_reformer_is_not_refused_for_activations_that_it_would_recompute(monkeypatch):
    monkeypatch.setattr(memory, "total_memory", lambda _device: 10**7)
    with pytest.raises(BaobianError, match="Read fewer tokens"):
        fit_long_texts("reformer", depth=4, reversible=False)
    assert fit_long_texts("reformer", depth=4, activation_megabytes=2)


@pytest.mark.parametrize("limit", ["max", "1000000"])
def test_a_containers_limit_counts_and_is_shared_between_processes(tmp_path, monkeypatch, limit):
    (tmp_path / "memory.max").write_text(f"{limit}\n")
    monkeypatch.setattr(memory, "_LIMIT_FILES", [tmp_path / "memory.max", tmp_path / "missing"])
    monkeypatch.setenv("LOCAL_WORLD_SIZE", "2")
    assert memory.total_memory(CPU) == (psutil.virtual_memory().total if limit == "max" else 10**6) // 2


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="other allocators give memory back by themselves")
def test_holes_in_the_heap_go_back_to_the_system(monkeypatch):
    monkeypatch.setattr(memory, "_MAX_HEAP_GROWTH", 0)
    blocks = [np.ones(100_000, np.uint8) for _ in range(400)]
    blocks = blocks[::20]  # the survivors keep the heap from shrinking
    before = psutil.Process().memory_info().rss
    memory.HeapTrimmer().trim_if_grown()
    assert before - psutil.Process().memory_info().rss > 20e6
