import numpy as np
import polars as pl
import pytest
from gensim.models import KeyedVectors

import gdmfn
from gdmfn import Settings, UserError
from gdmfn.data.assemble import assemble
from gdmfn.language.identify import main_language
from gdmfn.language.tokens import content_words
from gdmfn.progress import SILENT
from gdmfn.views.extraction import Extractor
from gdmfn.views.registry import view_named
from tests.invented import write, write_corpora

CHINESE = [
    "水獭今天占领了渡轮码头",
    "市长表示月亮是奶酪做的",
    "渡轮时刻表五月调整",
    "市长今天参观码头",
]
FRENCH = [
    "Les loutres ont pris le contrôle du bac ce matin",
    "Le maire dit que la lune est un fromage",
]


def sheet(texts):
    return assemble(pl.DataFrame({"text": texts}))


def test_words_are_found_in_scripts_without_spaces():
    texts = pl.DataFrame(
        {"text": ["北京大学\r\n今天 Otters", None, "ภาษาไทย", "नमस्ते दुनिया", "今天"]}
    )
    assert texts.select(content_words(pl.first())).to_series().to_list() == [
        ["北京", "大学", "今天", "otters"],
        None,
        ["ภาษา", "ไทย"],
        ["नमस्ते", "दुनिया"],
        ["今天"],
    ]


def test_a_datasets_language_is_that_of_most_of_its_articles(demo):
    assert main_language(demo.texts) == "en"
    assert main_language(pl.Series([*CHINESE, *FRENCH, "Otters take over the ferry"])) == "zh"
    assert main_language(pl.Series(FRENCH)) == "fr"


@pytest.mark.parametrize("texts", [CHINESE, FRENCH * 2])
def test_english_views_are_left_out_and_the_encoder_is_multilingual(texts):
    found = Extractor(sheet(texts), Settings(preset="gdmfn")).extract(SILENT)
    assert "does not know the articles' language" in found.left_out["article-multi"]
    assert "tfidf" in found.features
    with pytest.raises(UserError, match=r"article-multi view cannot be used.*language"):
        Extractor(sheet(texts), Settings(views="article-multi"))
    assert (
        "multilingual" in view_named("sentence", Settings()).learn(sheet(texts), SILENT)["model"][0]
    )


def test_chinese_articles_get_the_chinese_sentiment_classifier(tiny_model, tmp_path, command, home):
    settings = Settings(views="article-single")
    with pytest.raises(UserError, match="tetrathlon train --recipe chinese"):
        Extractor(sheet(CHINESE), settings)
    recipe = "--recipe", "chinese", "--corpora", write_corpora(tmp_path / "corpora")
    assert command("tetrathlon", "train", *recipe, "--base", tiny_model, "--length", 0.01)[0] == 0
    features = Extractor(sheet(CHINESE), settings).extract(SILENT).features["article-single"]
    assert features.values.shape == (4, 64)  # one task, two layers of 32
    model = home / "models" / "chinese"
    assert "chnsenticorp" in command("tetrathlon", "eval", *recipe, "--model", model)[1]
    with pytest.raises(UserError, match="knows only sentiment"):
        gdmfn.ask("Otters", model=model)
    with pytest.raises(UserError, match="language"):
        Extractor(
            sheet(["Otters run the ferry"]),
            Settings(views="article-single", single_task=str(model)),
        )


@pytest.mark.parametrize("name", ["v.bin", "v.bin.gz", "v.vec", "glove.txt"])
def test_word2vec_takes_a_vectors_file(tmp_path, name):
    vectors = KeyedVectors(2)
    vectors.add_vectors(["Otters", "ferry", "otters", "moon"], [[1, 0], [0, 1], [9, 9], [4, 4]])
    path = tmp_path / name
    vectors.save_word2vec_format(str(path), binary=".bin" in name, write_header="glove" not in name)
    if "glove" in name:
        write(path, path.read_bytes() + b"\n \n")
    view = view_named("word2vec", Settings(vectors=str(path)))
    state = view.learn(sheet(["The otters' ferry"]), SILENT)
    found = view.measure(state, sheet(["The otters' ferry", "Moon", "unheard"]), SILENT)
    np.testing.assert_allclose(found, [[0.5, 0.5], [4, 4], [np.nan] * 2])


@pytest.mark.parametrize(
    "content", [None, b"", b"3 2\notters 1 0\n", b"not, vectors, at all", b"otters\nferry"]
)
def test_a_bad_vectors_file_is_an_error_even_in_a_preset(tmp_path, demo, content):
    path = tmp_path / "v.txt" if content is None else write(tmp_path / "v.txt", content)
    with pytest.raises(UserError, match=r"v\.txt"):
        Extractor(demo, Settings(preset="dmfn", vectors=str(path))).extract(SILENT)
