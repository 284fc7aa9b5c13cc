import json

import pytest

import gdmfn
from gdmfn import UserError
from tests.data.files import LABELS, ROWS, TEXTS, texts_and_labels, write_columns, write_csv
from tests.invented import write

LINKS = [f"https://owl.example/{number}" for number in range(4)]
TITLES = [
    "Otters take the ferry",
    "Mayor leaves the hall",
    "Market shuts in storm",
    "Owls agree to it",
]
BODIES = [text * 8 for text in TEXTS]
DAYS = ["2001-04-01", "2001-04-02", "2001-04-03", "2001-04-04"]


@pytest.fixture
def guess(tmp_path):
    return lambda **table: gdmfn.load(write_columns(tmp_path / "a.csv", **table)).columns_read[
        "a.csv"
    ]


@pytest.mark.parametrize(
    ("role", "header", "values"),
    [
        ("title", "Headline", TITLES),
        ("title", "news_title", TITLES),
        ("title", "Título", TITLES),
        ("id", "Tweet ID", [11, 12, 13, 14]),
        ("url", "wo", LINKS),
        ("published", "Date Published", DAYS),
        ("source", "Publisher", ["Owl"] * 4),
        ("shares", "shareCount", [3, "1,200", "1.5K", ""]),
        ("label", "class", [0, 1, 2, 0]),
        ("label", "is_fake", [True, False, False, True]),
        ("label", "Fake?", ["yes", "no", "no", "no"]),
        ("label", "Rating", ["Pants on fire", "Half flip", "Half flip", "Correct"]),
        ("label", "type", ["satire", "bias", "fake", "reliable"]),
    ],
)
def test_a_column_is_known_by_its_name_or_its_values(guess, role, header, values):
    assert guess(text=TEXTS, **{header: values}) == {"text": "text", role: header}


@pytest.mark.parametrize(
    ("header", "values"),
    [
        ("rating", [1, 5, 3, 1]),
        ("rating", [0, 1, 1, 0]),
        ("rating", ["4 stars", "1 star", "4 stars", "2 stars"]),
        ("target", [0.1, 0.93, 0.5, 0.1]),
        ("fake_score", [0, 1, 1, 0]),
        ("false_count", [0, 1, 1, 0]),
        ("likes", [0, 1, 1, 0]),
        ("is_retweet", [True, False, False, True]),
        ("verified", [True, False, False, True]),
        ("predicted_label", LABELS),
        ("category", ["sport", "sport", "real estate", "real estate"]),
        ("subject", ["politics", "world", "world", "politics"]),
        ("Unnamed: 0", [0, 1, 2, 3]),
        ("", [0, 1, 2, 3]),
        ("date", ["soon", "later", "never", "soon"]),
        ("image_url", LINKS),
        ("author", ["Owl", "Owl", "Otter", "Otter"]),
    ],
)
def test_counts_scores_flags_topics_and_indexes_get_no_role(guess, header, values):
    assert guess(text=TEXTS, **{header: values}) == {"text": "text"}


def test_which_of_several_texts(guess):
    assert guess(summary=TITLES, content=BODIES) == {"text": "content"}
    assert guess(main_text=BODIES, claim=TITLES) == {"text": "claim"}
    assert guess(article=["a1", "a2", "a3", "a4"], message=TEXTS)["text"] == "message"
    assert guess(kurz=TITLES, lang=BODIES) == {"title": "kurz", "text": "lang"}
    assert guess(title=TITLES, why=TEXTS) == {"title": "title"}


def test_a_table_without_a_header(tmp_path):
    rows = zip(["a1", "a2", "a3", "a4"], DAYS, TITLES, BODIES, [0, 1, 1, 0], strict=True)
    columns = gdmfn.load(write_csv(tmp_path / "a.csv", [["April"], *rows])).columns_read["a.csv"]
    roles = ["id", "published", "title", "text", "label"]
    assert columns == {role: f"column {at}" for at, role in enumerate(roles, start=1)}


def test_the_guess_sees_rows_far_down(tmp_path):
    labels = [""] * 3000 + ["fake", "real", "real"] * 500
    path = write_columns(tmp_path / "a.csv", text=["a"] * 4500, outcome=labels)
    assert gdmfn.load(path).labels == {"fake": 500, "real": 1000}


def test_shares_are_numbers_and_no_part_of_what_is_cached(tmp_path):
    path = write_columns(tmp_path / "a.csv", text=TEXTS, shares=[3, "1,200", "1.5K", ""])
    dataset = gdmfn.load(path)
    assert dataset.articles["shares"].to_list() == [3, 1200, 1500, None]
    assert dataset.fingerprint == gdmfn.load(path, columns={"shares": None}).fingerprint


def test_unclear_dates_stop_an_import_only_if_they_were_asked_for(tmp_path):
    path = write(tmp_path / "a.csv", "text,date\na,01/02/2024\n")
    dataset = gdmfn.load(path)
    assert dataset.articles["published"][0] is None and "YYYY-MM-DD" in dataset.notes[0]
    with pytest.raises(UserError, match="day or the month"):
        gdmfn.load(path, columns={"published": "date"})


def test_a_choice_beats_the_guess_and_frees_its_column(tmp_path):
    path = write_columns(tmp_path / "a.csv", text=TITLES, Full_Story=TEXTS, label="abcd", x=LABELS)
    dataset = gdmfn.load(path, columns={"text": "full story", "label": "x", "title": "text"})
    assert (texts_and_labels(dataset), dataset.articles["title"].to_list()) == (ROWS, TITLES)
    assert gdmfn.load(path, columns={"label": None}).labels == {}


def test_a_choice_by_number_or_for_one_table(tmp_path):
    paths = [
        write_csv(tmp_path / name, [(*row, "x") for row in ROWS]) for name in ("a.csv", "b.csv")
    ]
    assert gdmfn.load(*paths, columns={"label": "3"}).labels == {"x": 8}
    one = gdmfn.load(*paths, columns={"b.csv:label": "column 3"})
    assert one.labels == {"fake": 2, "real": 2, "x": 4}


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ({"body": "text"}, "not a role.*title, text"),
        ({"text": "absent"}, "no column 'absent'.*text, n"),
        ({"b.csv:text": "text"}, r"no table 'b\.csv'"),
        ({"followers_count": "n"}, "cannot be the followers_count"),
        ({"text": None}, "no text"),
        ({"url": "(file name)"}, "no column"),
    ],
)
def test_a_wrong_choice_is_refused(tmp_path, columns, cause):
    with pytest.raises(UserError, match=cause):
        gdmfn.load(write_columns(tmp_path / "a.csv", text=TEXTS, n="1234"), columns=columns)


@pytest.mark.parametrize(
    ("names", "labels"),
    [
        (["Fake", "True"], {"Fake": 4, "True": 4}),
        (["owl_fake_news_content", "owl_real_news_content"], {"fake": 4, "real": 4}),
        (["rumours", "non-rumours"], {"rumours": 4, "non-rumours": 4}),
        (["fake/a", "real/a"], {"fake": 4, "real": 4}),
        (["fake_news_true", "fake_news_false"], {"true": 4, "false": 4}),
        (["Fake", "new"], {"Fake": 4}),
        (["owl_fake"], {"fake": 4}),
        (["fake_news"], {}),
        (["fakenews"], {}),
        (["fake_news/train", "fake_news/real"], {"real": 4}),
        (["fake_or_real"], {}),
        (["fake_news_train", "fake_news_test"], {}),
        (["april", "may"], {}),
    ],
)
def test_which_files_are_a_class_each(tmp_path, names, labels):
    for name in names:
        write_columns(tmp_path / "set" / f"{name}.csv", text=TEXTS)
    assert gdmfn.load(tmp_path / "set").labels == labels


def test_a_label_column_comes_before_the_files_name_unless_the_user_says(tmp_path):
    paths = [
        write_columns(tmp_path / f"{n}.csv", text=TEXTS, label="xxxx") for n in ("Fake", "may")
    ]
    assert gdmfn.load(*paths).labels == {"x": 8}
    assert gdmfn.load(*paths, columns={"label": "(file name)"}).labels == {"Fake": 4, "may": 4}


def test_the_command_prints_its_guess_and_takes_corrections(command, tmp_path):
    path = write_columns(tmp_path / "a.csv", body=TEXTS, verdict=LABELS, mine="abab")
    out = command("import", path, "--name", "one")[1]
    assert "Columns of a.csv: text = 'body', label = 'verdict'." in out
    assert "4 read, 4 kept" in out
    out = command("import", path, "--name", "two", "--column", "label=mine", "--json")[1]
    assert json.loads(out)["labels"] == {"a": 2, "b": 2}
    code, _, error = command("import", path, "--name", "three", "--column", "mine")
    assert code == 2 and "ROLE=HEADER" in error
