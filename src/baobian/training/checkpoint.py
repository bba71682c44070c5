"""A run's state on disk, so that it can go on after a kill."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import msgspec
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor

from baobian.errors import BaobianError, Parameter
from baobian.files import atomic_write
from baobian.training.examples import Examples


class EvalResult(msgspec.Struct, frozen=True):
    """The dev figures at one point of training. `seconds` counts training steps alone."""

    epoch: float
    seconds: float
    loss: float
    accuracy: float


class History(msgspec.Struct):
    step: int = 0
    seconds: float = 0.0
    checks: list[EvalResult] = []

    @property
    def checks_since_best(self) -> int:
        best = max(self.checks, key=lambda check: (check.accuracy, -check.loss))
        return len(self.checks) - 1 - self.checks.index(best)


@dataclass
class RunState:
    """Everything that training changes. Random streams need no saving: each step seeds its own."""

    weights: dict[str, Tensor]  # the trainable parameters themselves
    best: dict[str, Tensor]
    optimiser: torch.optim.Optimizer
    history: History


@dataclass(frozen=True)
class Checkpoint:
    """A safetensors file. `fingerprint` names the run that it belongs to."""

    path: Path
    fingerprint: str

    def save(self, state: RunState) -> None:
        tensors = {f"weights/{name}": tensor for name, tensor in state.weights.items()}
        tensors |= {f"best/{name}": tensor for name, tensor in state.best.items()}
        for index, moments in state.optimiser.state_dict()["state"].items():
            tensors |= {f"optimiser/{index}/{name}": tensor for name, tensor in moments.items()}
        metadata = {"fingerprint": self.fingerprint, "progress": msgspec.json.encode(state.history).decode()}
        with atomic_write(self.path, force=True) as draft:
            try:  # straight from the tensors: serialising them first would hold each several times over
                save_file({name: tensor.detach().cpu() for name, tensor in tensors.items()}, draft, metadata)
            except SafetensorError as error:
                raise BaobianError(
                    f"Could not write {self.path}: {error}.\nFree some space, or choose another place."
                ) from error

    @torch.no_grad()
    def restore(self, state: RunState) -> None:
        try:
            with safe_open(self.path, "pt") as stored:
                metadata = stored.metadata() or {}
                tensors = {name: stored.get_tensor(name).clone() for name in stored.keys()}  # noqa: SIM118
        except (OSError, SafetensorError) as error:
            raise self._unusable(f"can't be read ({error})") from error
        if metadata.get("fingerprint") != self.fingerprint:
            raise self._unusable("was made with other data, settings or seed")
        state.history = msgspec.json.decode(metadata["progress"], type=History)
        moments: dict[int, dict[str, Tensor]] = {}
        for key, tensor in tensors.items():
            part, *names = key.split("/")
            if part == "optimiser":
                moments.setdefault(int(names[0]), {})[names[1]] = tensor
            else:
                getattr(state, part)[names[0]].copy_(tensor)
        state.optimiser.load_state_dict(state.optimiser.state_dict() | {"state": moments})

    def _unusable(self, cause: str) -> BaobianError:
        return BaobianError(
            f"The checkpoint {self.path} {cause}.\nGive ",
            Parameter("resume", True),
            " the first run's data and options, or delete the file to start again.",
        )


def fingerprint(settings: object, *sets: Examples) -> str:
    digest = hashlib.sha256(msgspec.json.encode(settings))
    for examples in sets:
        for array in (*examples.ids, examples.targets, examples.offsets):
            digest.update(array.tobytes())
    return digest.hexdigest()
