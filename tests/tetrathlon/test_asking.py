"""These use the weights that ship."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gdmfn
from gdmfn import UserError
from gdmfn.language.sentences import sentences
from gdmfn.tetrathlon.evidence import evidence
from gdmfn.tetrathlon.folders import SHIPPED
from gdmfn.tetrathlon.network import WINDOW_TOKENS
from gdmfn.tetrathlon.passages import passages
from gdmfn.tetrathlon.questions import TASKS, prepare
from gdmfn.tetrathlon.reader import open_reader
from gdmfn.tetrathlon.recipes import RECIPES, Recipe
from gdmfn.tetrathlon.weights import load_network
from tests.invented import QUICK, write

PLAIN = "The council will meet on Tuesday to discuss the bus timetable. "
INSULT = "You are a stupid worthless idiot."
CLICKBAIT = "17 Things You Won't Believe Your Cat Does At Night"
EXPECTED = [
    (CLICKBAIT, "clickbait", "clickbait"),
    ("Parliament approves budget after long debate", "clickbait", "not clickbait"),
    ("What a wonderful day, I love this place!", "sentiment", "positive"),
    ("This is the worst service I have ever had.", "sentiment", "negative"),
    (PLAIN, "sentiment", "neutral"),
    ("The radical mob's disgraceful scheme is a shameless assault on decency.", "bias", "biased"),
    (PLAIN, "bias", "not biased"),
    (INSULT, "toxicity", "toxic"),
    (PLAIN, "toxicity", "not toxic"),
]


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.cuda)])
def test_plain_cases_get_the_plain_answer(device):
    results = gdmfn.ask([text for text, _, _ in EXPECTED], device=device)
    for result, (_, task, answer) in zip(results, EXPECTED, strict=True):
        assert (result[task]["answer"], "note" in result) == (answer, False)
        assert sum(result[task]["probabilities"].values()) == pytest.approx(1, abs=1e-3)


def test_the_weights_are_small_and_free_of_restricted_corpora():
    assert sum(file.stat().st_size for file in SHIPPED.iterdir()) < 25e6
    recipe = Recipe(**json.loads((SHIPPED / "model.json").read_text())["recipe"])
    assert recipe == RECIPES["shipped"]
    assert "financial_phrasebank" not in recipe.corpora


def test_reduced_precision_gives_the_answers_of_full_precision():
    texts, full = [text for text, _, _ in EXPECTED], load_network(SHIPPED)
    for task in TASKS:
        exact = full.read(full.prompts([task] * len(texts), texts))
        np.testing.assert_allclose(open_reader().logits(task, texts)[:, :2], exact[:, :2], atol=0.2)


def test_the_end_of_a_long_text_counts_and_clickbait_is_asked_of_its_headline():
    calm, spoiled = gdmfn.ask([PLAIN * 200, f"{CLICKBAIT}\n{PLAIN * 200}{INSULT}"])
    assert [calm[task]["answer"] for task in ("clickbait", "toxicity")] == [
        "not clickbait",
        "not toxic",
    ]
    assert [spoiled[task]["answer"] for task in ("clickbait", "toxicity")] == ["clickbait", "toxic"]
    assert spoiled["sentiment"]["answer"] == "neutral"


@given(
    st.lists(
        st.sampled_from(["word ", "Mr. ", "End. ", "\n", "?!", "字" * 70, "x" * 99, " "]),
        max_size=200,
    )
)
def test_passages_fit_the_model_and_lose_nothing(parts):
    network, text = open_reader().networks["bias"], "".join(parts)
    (pieces,) = passages(network, [text])
    assert "".join(pieces) == text
    assert max(map(len, network.tokenise([*map(prepare, pieces)]))) <= WINDOW_TOKENS


def test_titles_and_initials_do_not_end_a_sentence():
    assert sentences('Dr. J. Newt left the U.S. on Monday. "Why?" she asked.\nNone') == [
        "Dr. J. Newt left the U.S. on Monday. ",
        '"Why?" she asked.\n',
        "None",
    ]


def test_every_line_keeps_its_place_and_odd_ones_gain_a_note(command, tmp_path):
    notes = {
        INSULT: None,
        "": "no words",
        "🎉🎉": "no words",
        "https://news.example/story": "no words",
        "Le gouvernement a annoncé une nouvelle réforme des retraites.": "not to be English",
        "市议会将于周二开会": "not to be English",
        "ok\u2028thanks": None,
    }
    file = write(tmp_path / "lines.txt", ("\r\n".join(notes) + "\r\n").encode("utf-8-sig"))
    results = json.loads(command("ask", "--file", file, "--json")[1])
    for result, note in zip(results, notes.values(), strict=True):
        assert set(TASKS) <= set(result)
        assert note in result["note"] if note else "note" not in result


def test_a_text_past_the_limit_is_refused():
    with pytest.raises(UserError, match="limit is 1,000,000"):
        gdmfn.ask("a" * 1_000_001)


def test_the_evidence_points_at_the_sentence_and_word_that_matter():
    reader = open_reader()
    (reading,) = reader.read([f"{PLAIN * 10}The driver of the bus is an idiot. {PLAIN}"])
    strongest = max(evidence(reader, reading, "toxicity"), key=lambda one: one.probability)
    assert max(strongest.words, key=lambda word: word[1])[0].strip() == "idiot."


def test_the_single_task_views_say_how_to_get_their_models(demo):
    with pytest.raises(UserError, match="gdmfn tetrathlon train --single"):
        gdmfn.train(demo, views="post-single", **QUICK)
