"""How many threads score, and on what."""

import math
import os
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeAlias, TypeVar

from baobian.errors import BaobianError

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # read when onnxruntime is imported

import onnxruntime

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")
Session: TypeAlias = onnxruntime.InferenceSession

RUNTIME_VERSION: str = onnxruntime.__version__  # its package has several names, such as onnxruntime-gpu

_CGROUPS = Path("/sys/fs/cgroup")
# A container's CPU quota and its period, in cgroup versions 2 and 1.
_QUOTA_FILES = (("cpu.max",), ("cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"))
_PROVIDERS = {"cpu": "CPUExecutionProvider", "cuda": "CUDAExecutionProvider"}


def thread_count(wanted: int | None) -> int:
    if wanted is None:
        return usable_cores()
    if isinstance(wanted, bool) or not isinstance(wanted, int) or wanted < 1:
        raise BaobianError(
            f"threads must be a whole number from 1 up, not {wanted!r}.\nLeave it out to use every core."
        )
    return wanted


def usable_cores(cgroups: Path = _CGROUPS) -> int:
    """A container sees all of its host's cores, and is throttled if it uses more than its quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    for names in _QUOTA_FILES:
        try:
            quota, period = map(int, " ".join((cgroups / name).read_text() for name in names).split())
        except (OSError, ValueError):  # not this version, or a quota of "max"
            continue
        if quota > 0:
            return min(cores, math.ceil(quota / period))
    return cores


def parallel_map(work: Callable[[Job], Outcome], jobs: Sequence[Job], threads: int) -> list[Outcome]:
    """The pool lasts for one call: one that was kept would hang in a forked process."""
    if threads == 1 or len(jobs) <= 1:
        return [work(job) for job in jobs]
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, jobs))


def check_device(device: str) -> None:
    if device not in _PROVIDERS:
        raise BaobianError(f"Scoring can't run on the device {device!r}.\nName one of: {', '.join(_PROVIDERS)}.")
    if _PROVIDERS[device] not in onnxruntime.get_available_providers():
        raise BaobianError(
            "This ONNX Runtime was built without CUDA.\n"
            "Run: pip uninstall onnxruntime && pip install onnxruntime-gpu onnx"
        )
    if device == "cuda" and find_spec("onnx") is None:
        raise BaobianError("Scoring on CUDA needs onnx, to turn int8 graphs into float ones.\nRun: pip install onnx")


def open_session(graph: Path | bytes, device: str = "cpu", external_data: Mapping[str, bytes] | None = None) -> Session:
    """`external_data` holds files, by name, in which a graph given as bytes may keep its weights."""
    if isinstance(graph, bytes) and (
        used := {name: data for name, data in (external_data or {}).items() if name.encode() in graph}
    ):
        # Taking them from memory needs ONNX Runtime 1.24, which has no build for Intel Macs.
        with TemporaryDirectory(prefix="baobian-", ignore_cleanup_errors=True) as folder:
            for name, content in {**used, ".graph.onnx": graph}.items():
                Path(folder, name).write_bytes(content)
            return open_session(Path(folder, ".graph.onnx"), device)
    if device == "cuda":
        from baobian.model.dequantise import dequantise  # the base install has no onnx

        graph = dequantise(graph)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # whole batches share out the cores better than single operators do
    options.enable_cpu_mem_arena = False  # threads would queue for its lock
    options.log_severity_level = 3
    session = Session(graph, options, providers=[_PROVIDERS[device]])
    if _PROVIDERS[device] not in session.get_providers():  # ONNX Runtime falls back to the CPU by itself
        raise BaobianError("ONNX Runtime could not start CUDA.\nCheck the GPU's driver, or score on the CPU.")
    return session
