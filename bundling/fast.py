"""Distil `accurate` into a small network."""

import logging
from pathlib import Path

import msgspec
import onnx
import torch
from torch import Tensor

from baobian.training.prepare import TrainingSetup, build_network
from baobian.training.quantise import read_weights
from baobian.training.recipe import Recipe, load_recipe, with_settings
from bundling.corpora import LABELS
from bundling.lessons import gather_lessons, trial_lessons
from bundling.mix import SEED
from bundling.stages import TrainedModel, reopen, train_stage

logger = logging.getLogger(__name__)

_STUDENTS = Path(__file__).with_name("students")
_CHOSEN = "bilstm"
_VECTOR_SPREAD = 0.3
_SECOND_ROUND = {"learning_rate": 2e-3}


def build_fast(data: Path, work: Path) -> None:
    teacher = TrainedModel.open(work / "accurate")
    lessons = gather_lessons(data, teacher, work / "lessons.npz")
    recipe = load_recipe(str(_STUDENTS / f"{_CHOSEN}.toml"))
    train_stage(_student(recipe, teacher), lessons, data, work / "fast")


def improve_fast(data: Path, first_round: Path, work: Path) -> None:
    lessons = gather_lessons(data, TrainedModel.open(work / "accurate"), work / "lessons.npz", second_round=True)
    start = reopen(first_round / "fast")
    start.recipe = with_settings(start.recipe, _SECOND_ROUND)
    train_stage(start, lessons, data, work / "fast")


def try_students(data: Path, work: Path) -> None:
    """Train each candidate for one epoch on the same few lessons, from the `accurate` that ships."""
    teacher = TrainedModel.bundled("accurate")
    lessons = trial_lessons(data, teacher)
    for path in sorted(_STUDENTS.glob("*.toml")):
        recipe = with_settings(load_recipe(str(path)), {"epochs": 1, "batch_size": 64})
        check = train_stage(_student(recipe, teacher), lessons, data, work / f"trial-{path.stem}")[-1]
        print(f"{path.stem}: dev accuracy {check.accuracy:.1%}, loss {check.loss:.3f}, from {len(lessons):,} texts")


def _student(recipe: Recipe, teacher: TrainedModel) -> TrainingSetup:
    """It reads the teacher's pieces, and its word vectors start as the main directions of the teacher's."""
    table = torch.tensor(read_weights(onnx.load_from_string(teacher.graph))["network.embed.words.weight"])
    torch.manual_seed(SEED)
    recipe = msgspec.structs.replace(recipe, text=teacher.recipe.text)
    model = build_network(recipe, teacher.tokeniser.sizes, len(LABELS.names))
    model.embed.words.weight.data.copy_(_principal_components(table, recipe.embedding.width))
    return TrainingSetup(recipe, teacher.tokeniser, model)


def _principal_components(table: Tensor, width: int) -> Tensor:
    centred = torch.nn.functional.normalize(table - table.mean(dim=0), dim=1)
    directions = torch.linalg.eigh(centred.T @ centred).eigenvectors[:, -width:]
    reduced: Tensor = centred @ directions
    return reduced * _VECTOR_SPREAD / reduced.std()
