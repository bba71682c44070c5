import pytest

from baobian import Analyzer
from baobian.text import languages
from baobian.text.languages import is_foreign, training_languages
from baobian.text.scripts import is_chinese, main_language

FOREIGN = [
    "この商品は最高です、とても気に入りました",
    "とても良い品質で満足しています",
    "정말 좋아요 최고예요",
    "Отличный товар очень доволен",
    "Muy bueno el producto es excelente",
    "Sehr gut und ich bin sehr zufrieden",
    "Excelente calidad y rápido envío",
    "Produkt wunderbar funktioniert einwandfrei",
    "Sản phẩm rất tốt tôi rất hài lòng",
    "Ürün harika çok memnun kaldım",
    "Świetny produkt polecam każdemu jestem bardzo zadowolony z zakupu",
    "สินค้าดีมาก ชอบมาก",
]


@pytest.mark.parametrize(
    "text", ["Очень плохой товар", "とても美味しかったです", "정말 맛있어요", "อาหารอร่อยมาก", "बहुत अच्छा है"]
)
def test_other_scripts_are_unsupported(text):
    assert is_foreign(text)


@pytest.mark.parametrize("text", ["好吃", "Nice café", "妈妈の味道", "难吃(°Д°)", "👍", "123"])
def test_decoration_is_not_another_language(text):
    assert not is_foreign(text)


@pytest.mark.parametrize(
    "text",
    [
        "Très bon produit, livraison rapide",
        "El hotel es muy bonito pero caro",
        "Das Essen war leider nicht gut",
        "Il servizio è molto lento",
        "Não gostei, muito ruim",
        "Barang bagus, pengiriman cepat",
    ],
)
def test_other_languages_in_latin_script_are_unsupported(text):
    assert is_foreign(text)


@pytest.mark.parametrize(
    "text", ["El Pollo in Los Angeles is the best", "Las Vegas rocks", "Les Parfums du Sud这款香水味道很好闻,留香也久"]
)
def test_foreign_names_are_not_another_language(text):
    assert not is_foreign(text)


@pytest.mark.parametrize("text", FOREIGN)
def test_a_bundled_model_gives_another_language_no_verdict(text):
    prediction = Analyzer.load("fast").predict(text)
    assert (prediction.label, prediction.flags) == (None, ("unsupported_language",))


def test_ordinary_texts_never_load_the_identifier(monkeypatch):
    monkeypatch.delattr(languages, "_identifier")
    for text in ("Broke after a day. Awful.", "iPhone Pro Max 的屏幕很好看", "Love my Kelby!", "好吃(ΦωΦ)", "meh", ""):
        assert not is_foreign(text)


def test_a_language_counts_as_trained_on_unless_it_is_a_stray_row():
    texts = (
        ["Great value", "很好"] * 50 + ["Sehr gut und ich bin sehr zufrieden"] * 10 + ["Отличный товар очень доволен"]
    )
    known = training_languages(texts)
    assert known == {"de", "en", "zh"}
    assert not is_foreign("Das Essen war leider nicht gut", known)
    assert is_foreign("Очень плохой товар", known)


def test_a_text_is_chinese_if_most_of_its_words_are():
    assert is_chinese("iPhone 很好")
    assert not any(map(is_chinese, ["Try the 麻婆豆腐 here", "👍", ""]))
    assert main_language(["很好", "太差", "good"]) == "zh"
    assert main_language(["很好", "good"]) == main_language([]) == "en"
