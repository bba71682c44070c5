"""Two CPU processes on loopback. The first test runs this file as each of them."""

import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from torch.testing import assert_close

from baobian import Analyzer
from baobian.training import processes
from baobian.training.loop import fit
from baobian.training.prepare import Resources, start_afresh
from baobian.training.recipe import load_recipe, with_settings
from baobian.training.train import encode
from tests.toy_data import QUICK, SMALL, flags, reviews, write_reviews

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="names Linux's loopback interface")]

# 72 rows in batches of 71 leave a last batch in which one process has nothing.
# In the first, one process runs six parts and the other five.
UNEVEN = {"epochs": 2, "batch_size": 71, "batch_tokens": 100, "word2vec": "none"}
NO_CHANCE = {"dropout": 0, "input_dropout": 0, "token_dropout": 0}
RUNS = {"reformer": UNEVEN, "bilstm": UNEVEN | NO_CHANCE}


def torchrun(*arguments):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1"]
    environment = {"GLOO_SOCKET_IFNAME": "lo", "CUDA_VISIBLE_DEVICES": "", "PYTHONPATH": os.pathsep.join(sys.path)}
    run = subprocess.run(
        [*command, f"--master-port={port}", "--local-addr=127.0.0.1", *map(str, arguments)],
        env=os.environ | environment,
        capture_output=True,
        encoding="utf-8",
        timeout=600,
    )
    assert run.returncode == 0, run.stderr
    return run


def trained(architecture):
    recipe = with_settings(load_recipe(architecture), QUICK | SMALL[architecture] | RUNS[architecture])
    start = start_afresh(
        recipe, reviews().texts, 2, Resources(), seed=processes.rank()
    )  # the first one's weights must win
    examples = encode(reviews(), start.tokeniser)
    checks = fit(start.model, recipe, examples, examples, seed=0, device=torch.device("cpu"))
    return dict(start.model.state_dict()) | {"dev losses": torch.tensor([check.loss for check in checks])}


def test_the_ranks_end_with_equal_weights_which_are_those_of_one_process(tmp_path):
    torchrun(__file__, tmp_path)
    first, second = (torch.load(tmp_path / f"{rank}.pt") for rank in range(2))
    assert_close(first, second, rtol=0, atol=0)
    assert_close(first["bilstm"], trained("bilstm"), rtol=0, atol=1e-4)


def test_one_process_speaks_and_writes_the_folder(tmp_path):
    data, folder = write_reviews(tmp_path / "reviews.csv"), tmp_path / "model"
    run = torchrun(
        "-m", "baobian", "train", data, "-o", folder, "--arch", "reformer", *flags(QUICK | SMALL["reformer"])
    )
    assert run.stdout.count("Wrote") == run.stderr.count("between 2 processes") == 1
    assert sorted(path.name for path in tmp_path.iterdir()) == ["model", "reviews.csv"]
    predictions = Analyzer.load(folder).predict_many(["the soup was lovely", "the soup was awful"])
    assert [prediction.label for prediction in predictions] == ["positive", "negative"]


if __name__ == "__main__":
    with processes.joined(torch.device("cpu")):
        torch.save({name: trained(name) for name in RUNS}, Path(sys.argv[1], f"{processes.rank()}.pt"))
