"""The one training loop."""

import logging
import math
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager
from datetime import timedelta
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from baobian.errors import BaobianError, Parameter
from baobian.nn.classifier import TextNetwork
from baobian.progress import Progress
from baobian.training import processes
from baobian.training.checkpoint import Checkpoint, EvalResult, History, RunState, fingerprint
from baobian.training.devices import choose_device, has_bfloat16
from baobian.training.examples import Batch, Examples, Indices
from baobian.training.memory import HeapTrimmer, check_step_fits
from baobian.training.recipe import LoopSettings, Recipe

logger = logging.getLogger(__name__)

_REPORT_SECONDS = 30
_SAVE_SECONDS = 120
_MAX_GRADIENT_NORM = 1.0


def fit(
    model: TextNetwork,
    recipe: Recipe,
    train: Examples,
    dev: Examples,
    *,
    seed: int,
    checkpoint: Path | None = None,
    device: torch.device | None = None,
    progress: Progress | None = None,
) -> list[EvalResult]:
    """Train `model`, and leave it on the CPU with the weights that did best on `dev`.

    If `checkpoint` exists, the run goes on from it, to the same result as one that was never stopped.
    Several processes split each batch, so a recipe means the same for any number of them.
    """
    saved = Checkpoint(checkpoint, fingerprint((recipe, seed), train, dev)) if checkpoint else None
    return _Run(model, recipe.training, train, dev, seed, saved, device or choose_device()).finish(progress)


class _Run:
    def __init__(
        self,
        model: TextNetwork,
        settings: LoopSettings,
        train: Examples,
        dev: Examples,
        seed: int,
        checkpoint: Checkpoint | None,
        device: torch.device,
    ) -> None:
        self.device, self.model = device, model.to(device)
        self.settings, self.train, self.dev, self.seed, self.checkpoint = settings, train, dev, seed, checkpoint
        self._check_memory()
        self.replica, self.heap = processes.replicated(self.model), HeapTrimmer()
        self.epoch_steps = math.ceil(len(train) / settings.batch_size)
        self.total_steps = self.epoch_steps * settings.epochs
        weights: dict[str, Tensor] = {name: weight for name, weight in model.named_parameters() if weight.requires_grad}
        best = {name: weight.detach().clone() for name, weight in weights.items()}
        self.state = RunState(weights, best, _optimiser(weights, settings), History())
        self.reported_at = self.saved_at = time.monotonic()
        if checkpoint and checkpoint.path.exists():
            checkpoint.restore(self.state)
            logger.info("Resuming at step %d of %d.", self.state.history.step, self.total_steps)
        # Else a process that could not see the checkpoint would wait for ever on steps that the others skip.
        step = self.state.history.step
        if processes.summed(torch.tensor([step], device=device)).item() != step * processes.count():
            raise BaobianError("Only some processes found the checkpoint.\nWrite to a folder that all machines share.")

    def finish(self, progress: Progress | None) -> list[EvalResult]:
        history = self.state.history
        for rows in islice(self._batches(), history.step, None):
            if history.checks and history.checks_since_best >= self.settings.patience:
                logger.info("Stopping early: the last %d checks brought no gain.", self.settings.patience)
                break
            self._step(rows)
            if progress:
                progress(history.step, self.total_steps)
            if self._evaluation_is_due():
                self._evaluate()
            elif time.monotonic() - self.reported_at > _REPORT_SECONDS:
                self._report("training")
            if time.monotonic() - self.saved_at > _SAVE_SECONDS:
                self._save()
        if progress and history.step < self.total_steps:
            progress(self.total_steps, self.total_steps)
        self.model.load_state_dict(self.state.best, strict=False)
        self.model.cpu().eval()
        return history.checks

    def _check_memory(self) -> None:
        settings, lengths = self.settings, np.array([len(ids) for ids in self.train.ids])
        longest_first = np.argsort(-lengths)[: math.ceil(settings.batch_size / processes.count())]
        text = self.train.batch(longest_first[:1], settings.window, self.device)
        rows = self.train.parts(longest_first, settings.window, settings.batch_tokens)[0]
        with self._autocast():
            check_step_fits(self.model, text, len(rows) * text.mask.numel())

    def _batches(self) -> Iterator[Indices]:
        for epoch in range(self.settings.epochs):
            yield from self.train.shuffled_batches(self.settings.batch_size, np.random.default_rng([self.seed, epoch]))

    def _step(self, rows: Indices) -> None:
        started, optimiser, history = time.perf_counter(), self.state.optimiser, self.state.history
        rank, n_processes = processes.rank(), processes.count()
        torch.manual_seed(int(np.random.SeedSequence([self.seed, history.step]).generate_state(n_processes)[rank]))
        for group in optimiser.param_groups:
            group["lr"] = group["peak_lr"] * _schedule(history.step, self.total_steps, self.settings.warmup)
        own = rows[rank::n_processes]
        # A process with no rows must still take part in the step. Its loss counts for nothing.
        *first, last = self.train.parts(own if len(own) else rows[:1], self.settings.window, self.settings.batch_tokens)
        text_weight = n_processes / len(rows) if len(own) else 0.0
        self.replica.train()
        with processes.accumulating(self.replica):
            for part in first:
                self._add_gradients(part, text_weight)
        self._add_gradients(last, text_weight)
        if not torch.nn.utils.clip_grad_norm_(self.state.weights.values(), _MAX_GRADIENT_NORM).isfinite():
            raise BaobianError(
                "Training diverged: the loss is not a number.\nLower the learning rate, as with ",
                Parameter("settings", {"learning_rate": self.settings.learning_rate / 10}),
                ".",
            )
        optimiser.step()
        optimiser.zero_grad()
        history.step += 1
        history.seconds += time.perf_counter() - started

    def _add_gradients(self, rows: Indices, text_weight: float) -> None:
        batch = self.train.batch(rows, self.settings.window, self.device)
        logits = self._logits(self.replica, batch)
        loss = functional.cross_entropy(logits, batch.targets, label_smoothing=self.settings.label_smoothing)
        (loss * (len(rows) * text_weight)).backward()  # type: ignore[no-untyped-call]
        self.heap.trim_if_grown()

    def _logits(self, model: nn.Module, batch: Batch) -> Tensor:
        with self._autocast():
            logits: Tensor = model(batch.tokens, batch.mask)
        return logits.float() + batch.offsets

    def _autocast(self) -> AbstractContextManager[object]:
        enabled = self.settings.precision == "bfloat16" and has_bfloat16(self.device)
        return torch.autocast(self.device.type, torch.bfloat16, enabled=enabled)

    def _evaluation_is_due(self) -> bool:
        step, checks = self.state.history.step, self.settings.checks_per_epoch
        return step * checks // self.epoch_steps > (step - 1) * checks // self.epoch_steps

    @torch.no_grad()
    def _evaluate(self) -> None:
        self.model.eval()
        loss = correct = 0.0
        own = np.arange(processes.rank(), len(self.dev), processes.count())
        for batch in self._dev_batches(own):
            logits = self._logits(self.model, batch)
            loss += functional.cross_entropy(logits, batch.targets, reduction="sum").item()
            correct += (logits.argmax(dim=1) == batch.targets.argmax(dim=1)).sum().item()
        if processes.count() > 1:
            loss, correct = processes.summed(
                torch.tensor([loss, correct], dtype=torch.float64, device=self.device)
            ).tolist()
        history = self.state.history
        check = EvalResult(
            history.step / self.epoch_steps, history.seconds, loss / len(self.dev), correct / len(self.dev)
        )
        history.checks.append(check)
        if history.checks_since_best == 0:
            for name, weight in self.state.weights.items():
                self.state.best[name].copy_(weight)
        self._save()
        self._report(f"dev accuracy {check.accuracy:.1%}, loss {check.loss:.3f}")

    def _dev_batches(self, own: Indices) -> Iterator[Batch]:
        settings = self.settings
        for rows in self.dev.sorted_batches(settings.batch_size, own):
            for part in self.dev.parts(rows, settings.window, settings.batch_tokens):
                yield self.dev.batch(part, settings.window, self.device)
                self.heap.trim_if_grown()

    def _report(self, status: str) -> None:
        history = self.state.history
        left = timedelta(seconds=round(history.seconds / history.step * (self.total_steps - history.step)))
        logger.info(
            "Epoch %.2f of %d: %s; %s left", history.step / self.epoch_steps, self.settings.epochs, status, left
        )
        self.reported_at = time.monotonic()

    def _save(self) -> None:
        if self.checkpoint and processes.rank() == 0:
            self.checkpoint.save(self.state)
        self.saved_at = time.monotonic()


def _optimiser(weights: dict[str, Tensor], settings: LoopSettings) -> torch.optim.Optimizer:
    head_rate = settings.head_learning_rate or settings.learning_rate
    groups: dict[tuple[float, float], list[Tensor]] = {}
    for name, weight in weights.items():
        rate = head_rate if name.startswith("classify.") else settings.learning_rate
        decay = settings.weight_decay if weight.dim() > 1 else 0.0  # biases and norms get no decay
        groups.setdefault((rate, decay), []).append(weight)
    return torch.optim.AdamW(
        [{"params": group, "peak_lr": rate, "weight_decay": decay} for (rate, decay), group in groups.items()],
        fused=True,
    )


def _schedule(step: int, total_steps: int, warmup: float) -> float:
    """The fraction of the peak learning rate: linear warmup, then linear decay."""
    warmup_steps = math.ceil(warmup * total_steps)
    return (step + 1) / warmup_steps if step < warmup_steps else (total_steps - step) / (total_steps - warmup_steps)
