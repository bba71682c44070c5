"""What people serve today: DistilBERT-SST2's pipeline behind FastAPI."""

import argparse

import torch
import uvicorn
from fastapi import Body, FastAPI
from transformers import pipeline

from benchmarks.http_load import HOST
from benchmarks.peers import DISTILBERT

torch.set_num_threads(1)  # requests run in threads of their own, which fill the cores
classify, app = pipeline("text-classification", DISTILBERT, device="cpu"), FastAPI()


@app.post("/predict")
def predict(inputs: str = Body(embed=True)) -> list[dict]:
    return classify(inputs, top_k=None)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--port", type=int, required=True)
uvicorn.run(app, host=HOST, port=parser.parse_args().port, log_level="warning", timeout_keep_alive=75)
