"""The reversible encoder under DistributedDataParallel. The test runs this file as each of two workers."""

import os
import subprocess
import sys

import pytest
import torch
from torch import distributed
from torch.nn.parallel import DistributedDataParallel
from torch.testing import assert_close

from baobian.nn import ReformerEncoder

pytestmark = pytest.mark.slow

LENGTHS = [5, 20]  # one worker's texts are dense, and the other's hashed


def make_encoder(**options):
    torch.manual_seed(0)
    return ReformerEncoder(width=8, depth=2, heads=2, chunk_length=4, ff_chunk_length=8, **options).double()


def loss_of(encoder, rank, step):
    torch.manual_seed(10 * step + rank)
    return encoder(torch.randn(2, LENGTHS[rank], 8, dtype=torch.float64))[:, :, 0].mean()


def train(encoder, ranks):
    optimizer = torch.optim.SGD(encoder.parameters(), lr=0.5)
    for step in range(3):
        optimizer.zero_grad()
        torch.stack([loss_of(encoder, rank, step) for rank in ranks]).mean().backward()
        optimizer.step()
    return list(encoder.parameters())


@pytest.mark.skipif(sys.platform != "linux", reason="names Linux's loopback interface")
def test_two_workers_learn_what_one_process_learns_from_both_batches(tmp_path):
    command = [sys.executable, __file__, (tmp_path / "rendezvous").as_uri()]
    workers = [subprocess.Popen([*command, rank], env=os.environ | {"GLOO_SOCKET_IFNAME": "lo"}) for rank in "01"]
    try:
        assert [worker.wait(timeout=180) for worker in workers] == [0, 0]
    finally:
        for worker in workers:
            worker.kill()


if __name__ == "__main__":
    rank = int(sys.argv[2])
    distributed.init_process_group("gloo", init_method=sys.argv[1], rank=rank, world_size=2)
    shared = train(DistributedDataParallel(make_encoder()), ranks=[rank])
    distributed.destroy_process_group()
    assert_close(shared, train(make_encoder(reversible=False), ranks=[0, 1]))
