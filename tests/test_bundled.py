"""`Analyzer`, with the models that ship."""

import dataclasses
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from baobian import Analyzer, BaobianError, Prediction
from baobian.model.folder import BUNDLED, BUNDLED_NAMES, load_tokeniser, open_folder
from baobian.model.runtime import Runtime, sigmoid
from bundling.corpora import read_set

PLAIN = {
    "外卖很快，味道也不错": "positive",
    "質量太差了，用了兩天就壞": "negative",
    "会议定在周三下午三点": "neutral",
    "I love this kettle, it works perfectly.": "positive",
    "RUDE STAFF AND A FILTHY ROOM": "negative",
    "The box holds two cables.": "neutral",
}
VARIED = [row.text for language in ("zh", "en") for row in read_set(None, f"teaching/{language}", "dev")[::40]]


@pytest.fixture(scope="module", params=BUNDLED_NAMES)
def analyzer(request):
    return Analyzer.load(request.param)


def probabilities(predictions):
    return np.array([list(prediction.probabilities.values()) for prediction in predictions])


def test_plain_texts_get_their_labels(analyzer):
    assert [prediction.label for prediction in analyzer.predict_many(list(PLAIN))] == list(PLAIN.values())


def test_a_predictions_fields_agree(analyzer):
    prediction = analyzer.predict("还行吧")
    shares = prediction.probabilities
    assert list(shares) == ["negative", "neutral", "positive"]
    assert sum(shares.values()) == pytest.approx(1)
    assert prediction.confidence == shares[prediction.label] == max(shares.values())
    assert prediction.score == pytest.approx(shares["positive"] - shares["negative"])
    with pytest.raises(dataclasses.FrozenInstanceError):
        prediction.label = "positive"


def test_a_result_depends_on_neither_batch_nor_thread(analyzer):
    with ThreadPoolExecutor(4) as pool:
        alone = probabilities(pool.map(analyzer.predict, VARIED))
    np.testing.assert_allclose(probabilities(analyzer.predict_many(reversed(VARIED)))[::-1], alone, atol=1e-5)


def test_threads_that_share_out_a_large_list_keep_its_order():
    texts = [row.text for row in read_set(None, "teaching/en", "dev")] * 2
    texts = [f"{number}: {text}" for number, text in enumerate(texts)] + [None]
    one, two = (Analyzer.load("fast", threads=threads).predict_many(texts) for threads in (1, 2))
    assert two[-1] == Prediction(flags=("empty",))
    np.testing.assert_allclose(probabilities(two[:-1]), probabilities(one[:-1]), atol=1e-5)


def test_texts_that_are_not_scored_say_why(analyzer):
    texts = [None, float("nan"), " \n", "http://example.com/a", "此用户没有填写评论!", "好" * 100_001]
    flags = ["empty"] * 4 + ["placeholder", "too_long"]
    assert analyzer.predict_many(texts) == [Prediction(flags=(flag,)) for flag in flags]


def test_numbers_and_lone_surrogates_are_text(analyzer):
    assert analyzer.predict(666) == analyzer.predict("666")
    assert analyzer.predict("good \ud83d") == analyzer.predict("good \ufffd")


def test_flags_mark_doubt_and_other_languages(analyzer):
    predictions = analyzer.predict_many(VARIED)
    assert {(prediction.confidence < 0.6, "uncertain" in prediction.flags) for prediction in predictions} == {
        (False, False),
        (True, True),
    }
    for text in ("とても美味しかったです", "정말 맛있어요", "Очень плохо", "خدمة سيئة"):
        assert "unsupported_language" in analyzer.predict(text).flags


@pytest.mark.parametrize(("sentence", "gap"), [("The room was fine.", " "), ("还可以吧。", "")])
def test_repeating_a_mild_sentence_does_not_make_it_strong(analyzer, sentence, gap):
    assert analyzer.predict(gap.join([sentence] * 200)).score == pytest.approx(analyzer.predict(sentence).score)


def test_the_middle_of_a_long_text_is_read(analyzer):
    facts = [f"Parcel {number} left the depot on day {number + 1}." for number in range(60)]
    before, after = " ".join(facts[:30]), " ".join(facts[30:])
    good, bad = (analyzer.predict(f"{before} The service was {word}! {after}") for word in ("wonderful", "horrible"))
    assert good.score > bad.score


def test_one_text_is_not_taken_for_its_characters():
    with pytest.raises(BaobianError, match="Call predict"):
        Analyzer.load().predict_many("good")


def test_balanced_is_the_cascade_of_the_other_two():
    balanced, fast, accurate = (probabilities(Analyzer.load(name).predict_many(VARIED)) for name in BUNDLED_NAMES)
    folder, manifest = open_folder("balanced")
    tokeniser = load_tokeniser(folder, manifest)
    ids = tokeniser.encode([tokeniser.normalise(text) for text in VARIED])
    doubt = sigmoid(Runtime(folder, manifest).graphs["fast"].pooled(ids, ["deferral"])["deferral"][:, 0])
    weights = manifest.cascade.weights(doubt, list(map(len, ids)))[:, None]
    assert weights.min() == 0 < weights.max()
    np.testing.assert_allclose(balanced, (1 - weights) * fast + weights * accurate, atol=1e-5)


def test_the_vocabulary_can_spell_any_word_common_character_and_emoji():
    first_level = [bytes([row, cell]) for row in range(0xB0, 0xD7) for cell in range(0xA1, 0xFF)]  # of GB 2312
    tokeniser, unknown = load_tokeniser(*open_folder("fast")), 3
    never_in_the_encoder = "稗钡毖谗椽讣篙貉笺硷饯疥粳侩谰骡螟氖镊沤耪砒讫扦泅瓤鳃獭绦誊锨铱痈铡诌"
    characters = {code.decode("gb2312") for code in first_level} - set(never_in_the_encoder)
    texts = [*characters, "qzxjvk naïve 0123456789 #@&%", "😀😡🥹🤡💩👍🏽❤🫠"]
    encoded = tokeniser.encode([tokeniser.normalise(text) for text in texts])
    assert [text for text, ids in zip(texts, encoded, strict=True) if unknown in ids] == []


def test_the_files_match_their_checksums():
    assert open_folder(BUNDLED) == open_folder("balanced")  # only a path is checked


def test_the_models_fit_in_50_megabytes():
    assert sum(path.stat().st_size for path in BUNDLED.iterdir()) <= 50e6
