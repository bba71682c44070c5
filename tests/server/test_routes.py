import json
from dataclasses import asdict
from typing import get_args

import numpy as np
import pytest
from huggingface_hub import InferenceClient
from prometheus_client.parser import text_string_to_metric_families

from baobian import Analyzer
from baobian.aspects.sets import BUILT_IN
from baobian.server.messages import Results, SetName

GOOD, BAD, MIXED = "外卖很快，味道也不错", "Broke after a day. Awful.", "😀味道不错，就是送得太慢"


@pytest.fixture(scope="module")
def analyzer():
    return Analyzer.load()


def shares(ranked):
    return pytest.approx({item["label"]: item["score"] for item in ranked}, abs=1e-5)


def test_hugging_faces_client_works_unchanged(server, analyzer, monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    client = InferenceClient(model=server.url)
    assert analyzer.predict(GOOD).probabilities == shares(client.text_classification(GOOD))
    best, second = client.text_classification(BAD, top_k=2)
    assert best.label == "negative"
    assert best.score > second.score


def test_the_root_nests_one_text_as_it_does_many(client):
    def labels(inputs):
        reply = client.post("/", json={"inputs": inputs, "parameters": {"top_k": 1}}).json()
        return [[item["label"] for item in ranked] for ranked in reply]

    assert labels(GOOD) == [["positive"]]
    assert labels([GOOD, " ", BAD]) == [["positive"], [], ["negative"]]
    assert labels([[GOOD], [BAD]]) == [["positive"], ["negative"]]


def test_logits_and_their_sigmoids_agree_with_the_probabilities(server, client, monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    classify = InferenceClient(model=server.url).text_classification
    replies = [classify(GOOD, function_to_apply=function) for function in ("softmax", "none", "sigmoid")]
    assert len({tuple(item.label for item in reply) for reply in replies}) == 1
    probabilities, logits, sigmoids = (np.array([item.score for item in reply]) for reply in replies)
    assert np.exp(logits) / np.exp(logits).sum() == pytest.approx(probabilities, abs=1e-5)
    assert 1 / (1 + np.exp(-logits)) == pytest.approx(sigmoids)
    for route in ("/", "/predict"):
        raw, blank = client.post(route, json={"inputs": [[GOOD], [""]], "raw_scores": True}).json()
        assert ([item["score"] for item in raw], blank) == (pytest.approx(logits), [])


def test_predict_has_the_shapes_of_text_embeddings_inference(client, analyzer):
    def predict(inputs):
        return client.post("/predict", json={"inputs": inputs, "truncate": True}).json()

    flat = predict(BAD)
    assert flat == predict([BAD]) == sorted(flat, key=lambda item: -item["score"])
    assert predict([[BAD]]) == [flat]
    for text, ranked in zip([GOOD, BAD], predict([[GOOD], [BAD]]), strict=True):
        assert analyzer.predict(text).probabilities == shares(ranked)


def test_the_library_the_command_and_the_server_agree(client, analyzer, baobian):
    texts = [GOOD, BAD, MIXED, "Well, it arrived.", "很好。" + "房间在三楼，" * 3]
    served = client.post("/v1/analyze", json={"texts": texts}).json()["results"]
    printed = map(json.loads, baobian("predict", "--json", *texts).out.splitlines())
    for own, *others in zip(analyzer.predict_many(texts), served, printed, strict=True):
        for other in others:
            assert (other["label"], tuple(other["flags"])) == (own.label, own.flags)
            assert other["probabilities"] == pytest.approx(own.probabilities, abs=1e-5)


def test_texts_that_are_not_scored_are_flagged(client):
    results = client.post("/v1/analyze", json={"texts": [None, " ", "a" * 100_001]}).json()["results"]
    unscored = {"label": None, "confidence": None, "score": None, "probabilities": {}}
    assert results == [unscored | {"flags": [flag]} for flag in ("empty", "empty", "too_long")]


def test_aspects_and_explanations_come_on_request(client, analyzer):
    reply = client.post("/v1/analyze", json={"texts": [MIXED, None], "aspects": True, "explain": True}).json()
    full, empty = Results.model_validate(reply).results
    assert [(each.aspect, each.prediction.label, each.text) for each in full.aspects] == [
        (each.aspect, each.prediction.label, MIXED[each.start : each.end]) for each in analyzer.aspects(MIXED)
    ]
    assert len(full.aspects) == 2
    for sent, own in zip(full.spans, analyzer.explain(MIXED).spans, strict=True):
        assert sent.model_dump() == pytest.approx(asdict(own), abs=1e-3)
    assert empty.aspects == empty.spans == []


def test_opinions_and_emotion_come_on_request(client, analyzer):
    reply = client.post("/v1/analyze", json={"texts": [MIXED, None], "opinions": True, "emotion": True}).json()
    full, empty = Results.model_validate(reply).results
    assert [(each.text, each.term_start, each.prediction.label) for each in full.opinions] == [
        (MIXED[each.start : each.end], each.term_start, each.prediction.label) for each in analyzer.opinions(MIXED)
    ]
    assert len(full.opinions) == 2
    assert full.emotion.probabilities == pytest.approx(analyzer.emotion(MIXED).probabilities, abs=1e-5)
    assert (empty.opinions, empty.emotion.flags) == ([], ["empty"])


def test_a_request_can_name_any_built_in_set(client):
    assert get_args(SetName) == BUILT_IN
    body = {"texts": ["The battery is great"]}
    found = [client.post("/v1/analyze", json=body | {"aspect_set": name}).json() for name in ("electronics", "food")]
    assert [[each["aspect"] for each in reply["results"][0]["aspects"]] for reply in found] == [["battery"], []]
    unwanted = client.post("/v1/analyze", json=body | {"aspect_set": "food", "aspects": False})
    assert "aspects" not in unwanted.json()["results"][0]


def test_half_an_emoji_is_still_a_text(client):
    body = rb'{"texts": ["love it \ud83d"], "explain": true}'
    reply = client.post("/v1/analyze", content=body, headers={"content-type": "application/json"})
    assert reply.json()["results"][0]["label"] == "positive"


def test_health_info_and_metrics(client):
    def counted():
        families = text_string_to_metric_families(client.get("/metrics").text)
        samples = [sample for family in families for sample in family.samples]
        return {tuple(each.labels.values()): each.value for each in samples if each.name == "baobian_requests_total"}

    assert client.get("/health").json() == {"status": "ok"}
    assert client.get("/ping").json() == {"status": "ok"}
    assert client.head("/health").status_code == client.head("/ping").status_code == 200
    assert client.get("/info").json().items() >= {"model_id": "balanced", "polarities": [-1, 0, 1]}.items()
    before = counted()
    client.post("/predict", json={"inputs": GOOD})
    assert client.get("/no/such/page").json()["error_type"] == "NotFound"
    for key in [("/predict", "200"), ("other", "404")]:
        assert counted()[key] == before.get(key, 0) + 1
