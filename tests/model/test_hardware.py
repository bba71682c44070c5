import sys

import onnxruntime
import pytest

from baobian import Analyzer, BaobianError
from baobian.model.hardware import usable_cores


@pytest.mark.parametrize(
    ("files", "cores"),
    [
        ({}, 16),
        ({"cpu.max": "max 100000\n"}, 16),
        ({"cpu.max": "150000 100000\n"}, 2),
        ({"cpu.max": "10000 100000\n"}, 1),
        ({"cpu.max": "6400000 100000\n"}, 16),
        ({"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, 16),
        ({"cpu/cpu.cfs_quota_us": "400000\n", "cpu/cpu.cfs_period_us": "100000\n"}, 4),
    ],
)
def test_a_containers_quota_limits_the_threads(tmp_path, monkeypatch, files, cores):
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(16), raising=False)
    (tmp_path / "cpu").mkdir()
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    assert usable_cores(tmp_path) == cores


@pytest.mark.parametrize("threads", [0, -1, 1.5, "2", True])
def test_threads_are_a_positive_whole_number(threads):
    with pytest.raises(BaobianError, match="threads must be"):
        Analyzer.load("fast", threads=threads)


def test_a_device_that_is_not_there_is_refused(baobian, monkeypatch):
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: ["CPUExecutionProvider"])
    assert "onnxruntime-gpu" in baobian("predict", "good", "--device", "cuda").err
    assert "cpu, cuda" in baobian("predict", "good", "--device", "tpu").err


def test_cuda_names_onnx_where_it_is_missing_and_the_cpu_does_without(baobian, monkeypatch):
    monkeypatch.setattr(
        onnxruntime, "get_available_providers", lambda: ["CUDAExecutionProvider", "CPUExecutionProvider"]
    )
    monkeypatch.setitem(sys.modules, "onnx", None)
    monkeypatch.delitem(sys.modules, "baobian.model.dequantise", raising=False)
    assert "pip install onnx" in baobian("predict", "good", "--device", "cuda").err
    assert Analyzer.load("fast").predict("This is wonderful").label == "positive"
