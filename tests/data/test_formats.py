import gzip
import json
import shutil
import zipfile
from datetime import UTC, datetime

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gdmfn
from gdmfn import UserError
from gdmfn.data.sheets import delimited
from tests.data.files import (
    LABELS,
    RECORDS,
    ROWS,
    TEXTS,
    counts,
    texts_and_labels,
    write_csv,
    write_lines,
    write_workbook,
)
from tests.invented import write

HEADER = ["content", "verdict"]


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize(
    "above",
    [
        [],
        [HEADER],
        [["Was gesagt wurde", "Urteil"]],
        [["News"], [], ["Title", "My export"], HEADER],
        [["Checks, April 2001"], ["Was gesagt wurde", "Urteil"]],
        [["0", "1"]],
        [["*", "^.*$"]],
    ],
)
def test_with_any_header_or_none(tmp_path, separator, above):
    dataset = gdmfn.load(write_csv(tmp_path / "a.csv", above + ROWS, separator))
    assert texts_and_labels(dataset) == ROWS
    assert counts(dataset, "articles") == (4, 0, sum(map(bool, above[:-1])))


def test_a_list_of_headlines_loses_neither_its_first_line_nor_a_comma(tmp_path):
    lines = ["Otters take the ferry", "Owls vote, and win big", "Bridge sings at night"]
    for header in ([], ["Headline"]):
        dataset = gdmfn.load(write(tmp_path / "a.csv", "\n".join(header + lines)))
        assert dataset.texts.to_list() == lines


def test_a_cell_that_spells_a_role_is_not_taken_for_the_header(tmp_path):
    rows = [(text, kind) for text, kind in zip(TEXTS, ["tweet", "article"] * 2, strict=True)]
    assert gdmfn.load(write_csv(tmp_path / "a.csv", rows)).texts.to_list() == TEXTS
    rows = [("text", "form", "seen"), *((*row, "website") for row in rows[:2] * 2)]
    assert gdmfn.load(write_csv(tmp_path / "a.csv", rows)).texts.to_list() == TEXTS[:2] * 2


@given(st.text(alphabet='ab,"\n\r ', max_size=30), st.sampled_from(",\t"))
def test_the_fast_reader_agrees_with_the_careful_one(body, separator):
    layout = delimited._Layout(separator, None, 2, 0, 0, 0, 1.0)
    content = ("x,y\n" + body).replace(",", separator).encode()
    if (fast := delimited._read_regular(content, layout)) is not None:
        careful = delimited._read_by_rows(content, layout, "a.csv")
        fast, careful = (
            delimited.without_blank_rows(table).select(pl.all().fill_null("").str.strip_chars())
            for table in (fast, careful)
        )
        assert fast.rows() == careful.rows()


@pytest.mark.parametrize(
    ("line", "text"),
    [('5" by 6" of "it",x', '5" by 6" of "it"'), (' "a, b",x', "a, b"), ('a "b" c,x', 'a "b" c')],
)
def test_quotes_inside_a_cell_are_kept(tmp_path, line, text):
    assert gdmfn.load(write(tmp_path / "a.csv", f"text,label\n{line}\n")).texts[0] == text


@pytest.mark.parametrize(
    "value",
    [
        RECORDS,
        {"status": "ok", "title": "My feed", "items": RECORDS, "tags": ["a", "b"]},
        {"data": {"children": [{"kind": "t3", "data": record} for record in RECORDS]}},
        {"hits": {"total": 4, "hits": [{"_source": record} for record in RECORDS]}},
        {f"key{number}": record for number, record in enumerate(RECORDS)},
        {"content": TEXTS, "verdict": LABELS},
        {"content": dict(enumerate(TEXTS)), "verdict": dict(enumerate(LABELS))},
        {"columns": HEADER, "index": [0, 1, 2, 3], "data": ROWS},
        [HEADER, *ROWS],
        [{"articles": RECORDS[:1]}, {"articles": RECORDS[1:]}],
        [{"article": {"body": t.split("\n")}, "check": {"by": "owl", "as": k}} for t, k in ROWS],
    ],
)
def test_json_however_it_is_wrapped(tmp_path, value):
    path = write(tmp_path / "a.json", json.dumps(value, indent=1))
    assert texts_and_labels(gdmfn.load(path)) == ROWS


@pytest.mark.parametrize(
    "lines",
    [
        RECORDS,
        [{"data": RECORDS[:3]}, {"data": RECORDS[3:]}],
        [{"data": RECORDS}, {"data": []}],
        [record | {"comments": [{"text": "Is that so, my friend?"}]} for record in RECORDS],
    ],
)
@pytest.mark.parametrize("name", ["a.jsonl", "a.json", "a.ndjson.gz"])
def test_json_lines(tmp_path, lines, name):
    path = write_lines(tmp_path / name, lines)
    if name.endswith(".gz"):
        write(path, gzip.compress(path.read_bytes()))
    assert texts_and_labels(gdmfn.load(path)) == ROWS


def test_json_keeps_long_ids_and_keys_that_only_a_late_record_has(tmp_path):
    lines = [{"id": 10**24 + number, "text": "a"} for number in range(300)]
    dataset = gdmfn.load(write_lines(tmp_path / "a.jsonl", [*lines, {"text": "b", "label": 1}]))
    assert (dataset.articles["id"][299], dataset.labels) == (str(10**24 + 299), {"1": 1})


def test_json_with_a_list_a_class_or_a_list_a_table(tmp_path):
    classes = write(tmp_path / "a.json", json.dumps({"fake": TEXTS[:1], "real": TEXTS[1:]}))
    assert gdmfn.load(classes).labels == {"fake": 1, "real": 3}
    articles = [{"id": number, "title": text} for number, text in enumerate(TEXTS)]
    posts = [{"article_id": number, "user": {"id": 7}} for number in range(3)]
    both = write(tmp_path / "b.json", json.dumps({"articles": articles, "posts": posts}))
    assert gdmfn.load(both).connected.tolist() == [True, True, True, False]


def test_a_json_file_an_article_in_class_folders(tmp_path):
    for number, (text, label) in enumerate(ROWS):
        page = {"text": text, "images": ["a.png"]}
        write(tmp_path / "set" / label / f"story{number}" / "page.json", json.dumps(page))
    assert sorted(texts_and_labels(gdmfn.load(tmp_path / "set"))) == sorted(ROWS)


def test_parquet_with_nested_columns(tmp_path):
    records = [
        {"article": {"body": t.split("\n")}, "label": k, "^v.*$": {"*": [[0.5]]}} for t, k in ROWS
    ]
    pl.DataFrame(records).write_parquet(tmp_path / "a.parquet")
    assert texts_and_labels(gdmfn.load(tmp_path / "a.parquet")) == ROWS


def test_a_workbook_with_a_title_notes_dates_and_a_hidden_sheet(tmp_path):
    noon = datetime(2001, 2, 1, 12)
    path = write_workbook(
        tmp_path / "a.xlsx",
        About=[["Collected by the owl desk during the whole of April."], ["Ask us before use."]],
        Checks=[["April"], [], [None, "Date", *HEADER], *([None, noon, *row] for row in ROWS)],
        Codebook=[["Column", "Description"], ["verdict", "What the desk made of the claim"]],
        Totals=[["verdict", "count"], ["fake", 2], ["real", 2]],
        Old=[HEADER, *ROWS],
        Empty=[],
        hidden=["Old"],
    )
    dataset = gdmfn.load(path)
    assert texts_and_labels(dataset) == ROWS
    assert dataset.articles["published"].unique().to_list() == [noon.replace(tzinfo=UTC)]
    assert counts(dataset, "articles") == (4, 0, 6)
    assert "hidden sheet 'Old'" in dataset.notes[0]


def test_a_workbook_with_a_sheet_a_class_or_a_sheet_a_table(tmp_path):
    rows = [["headline"], *([text] for text in TEXTS)]
    classes = write_workbook(tmp_path / "a.xlsx", Fake=rows[:2], Real=rows)
    assert gdmfn.load(classes).labels == {"Fake": 1, "Real": 4}
    articles = [["id", "title", "label"], [1, "a", 0], [2, "b", 1]]
    posts = [["News ID", "Username"], [1, "owl"], [2, "owl"]]
    both = gdmfn.load(write_workbook(tmp_path / "b.xlsx", Articles=articles, Posts=posts))
    assert (both.labels, both.connected.all()) == ({"0": 1, "1": 1}, True)


def test_a_folder_reads_one_copy_of_a_table_and_passes_over_what_has_no_text(tmp_path):
    write_csv(tmp_path / "set" / "train.csv", [HEADER, *ROWS])
    write_lines(tmp_path / "set" / "train.jsonl", RECORDS)
    submission = write(tmp_path / "set" / "submit.csv", "id,label\n1,0\n2,0\n")
    dataset = gdmfn.load(tmp_path / "set")
    assert (texts_and_labels(dataset), counts(dataset, "articles")) == (ROWS, (4, 0, 2))
    assert "train.jsonl" in dataset.notes[-1]
    with pytest.raises(UserError, match=r"submit\.csv has no text"):
        gdmfn.load(tmp_path / "set" / "train.csv", submission)


def test_a_table_saved_as_txt(tmp_path):
    path = write_csv(tmp_path / "a.txt", [HEADER, *ROWS], "\t")
    write(path, path.read_bytes().decode().encode("utf-16"))
    assert texts_and_labels(gdmfn.load(path)) == ROWS


def test_text_files_with_titles_in_parallel_folders(tmp_path):
    for part in ("one", "two"):
        for number, (text, label) in enumerate(ROWS):
            content = text.encode("cp1252" if number == 2 else "utf-8")
            write(tmp_path / "set" / part / label / f"{number}.txt", content)
            write(tmp_path / "set" / part / f"{label}_titles" / f"{number}.txt", f"No. {number}")
    write(tmp_path / "set" / "README.txt", "About this set")
    write(tmp_path / "set" / "index.csv", "file,size\n0.txt,4\n")
    dataset = gdmfn.load(shutil.make_archive(tmp_path / "a", "zip", tmp_path / "set"))
    expected = [(f"No. {number}", *row) for number, row in enumerate(ROWS)] * 2
    assert sorted(dataset.articles.select("title", "text", "label").rows()) == sorted(expected)
    assert dataset.articles["id"][0] == "one/fake/0"


@pytest.mark.parametrize("encoding", ["utf-8", "cp437"])
def test_names_in_a_zip_that_does_not_say_how_they_are_written(tmp_path, encoding):
    name = "vérifié".encode(encoding)
    with zipfile.ZipFile(path := tmp_path / "a.zip", "w") as archive:
        archive.writestr(f"{'x' * len(name)}/1.txt", TEXTS[0])
        archive.writestr("démenti/2.txt", TEXTS[1])
    write(path, path.read_bytes().replace(b"x" * len(name), name))
    assert gdmfn.load(path).labels == {"démenti": 1, "vérifié": 1}


def test_only_what_is_hidden_within_the_chosen_folder_is_left_out(tmp_path):
    folder = tmp_path / "home" / ".cache" / "sets" / ".mine"
    write_csv(folder.parent / "news.csv", [HEADER, *ROWS])
    from_within = shutil.make_archive(tmp_path / "a", "zip", tmp_path / "home")
    write_csv(folder / "news.csv", [HEADER, *ROWS])
    write_csv(folder / ".venv" / "lib" / "sample.csv", [HEADER, ["Buy pills now", "spam"]])
    for path in (folder, from_within, shutil.make_archive(tmp_path / "b", "zip", folder)):
        assert texts_and_labels(gdmfn.load(path)) == ROWS


def test_a_linked_folder_is_reported_as_not_read(tmp_path):
    write(tmp_path / "set" / "fake" / "1.txt", TEXTS[0])
    write(tmp_path / "elsewhere" / "2.txt", TEXTS[1])
    (tmp_path / "set" / "real").symlink_to(tmp_path / "elsewhere")
    dataset = gdmfn.load(tmp_path / "set")
    assert dataset.texts.to_list() == TEXTS[:1]
    assert "not read, such as real (a link to a folder)" in dataset.notes[-1]


@pytest.mark.parametrize(
    ("folders", "labels"),
    [
        (["sport", "weather"], {"sport": 1, "weather": 1}),
        (["train/0", "train/1", "test/1"], {"0": 1, "1": 2}),
        (["fake/april", "fake/may", "real/may"], {"fake": 2, "real": 1}),
        (
            ["half-true", "mostly-true", "pants-fire"],
            dict.fromkeys(["half-true", "mostly-true", "pants-fire"], 1),
        ),
        (["fake"], {"fake": 1}),
        (["scraped"], {}),
        (["train", "test"], {}),
        (["2001-04", "2001-05"], {}),
    ],
)
def test_which_folders_are_classes(tmp_path, folders, labels):
    for folder in folders:
        write(tmp_path / "fake-news" / folder / "a.txt", TEXTS[0])
    assert gdmfn.load(tmp_path / "fake-news").labels == labels


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.xlsx", "text,label\na,b", "not a workbook"),
        ("a.jsonl", '{"text": "a"}\n{"text": "b', "Line 2 of a.jsonl"),
        ("a.json", "[]", "is empty"),
        ("a.json", "7", "is empty"),
        ("a.json", '{"columns": ["text"], "data": [1]}', "not a table"),
        ("a.json", "[" * 5000 + "]" * 5000, "nested too deeply"),
        ("a.json", json.dumps([{f"k{n}": 1} for n in range(5001)]), "different keys"),
        ("a.csv.gz", "not gzip", "damaged"),
    ],
    ids=range(8),
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, name, content, cause):
    with pytest.raises(UserError, match=cause):
        gdmfn.load(write(tmp_path / name, content))


KEYS = st.sampled_from(["text", "label", "data", "columns", "id", "user", "url", "includes", ""])
VALUES = st.recursive(
    st.sampled_from([None, True, 1, 0.5, "", "a b c", "http://a.example"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
    max_leaves=12,
)


@given(st.lists(VALUES, min_size=1, max_size=3))
def test_any_json_gives_a_dataset_or_a_message(tmp_path_factory, values):
    try:
        dataset = gdmfn.load(write_lines(tmp_path_factory.mktemp("any") / "a.json", values))
    except UserError as error:
        assert str(error).endswith(".")
    else:
        assert dataset.articles["id"].n_unique() == len(dataset) > 0
