import json
import shlex
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest

import gdmfn
from gdmfn.comparing import breakdowns
from gdmfn.exports.comparisons import COMPARISON_FORMATS
from tests.invented import QUICK, relabelled

ODD = r"=1+1 \input{x} $a_b$ | <b>![](u) 50%"


@pytest.fixture(scope="module")
def runs(demo):
    def trained(dataset=demo, **settings):
        return gdmfn.train(dataset, **QUICK | {"views": "words", "layers": 0} | settings)

    swapped = relabelled(demo, demo.articles["label"].reverse())
    return {
        "words": trained(),
        ODD: trained(views="words,users", seeds=2),
        "three folds": trained(folds=3),
        "other labels": trained(swapped),
    }


def test_only_runs_on_the_same_data_and_folds_get_an_interval(runs):
    table = gdmfn.compare(runs).table()
    assert table["finding"].to_list() == ["baseline", "better", "not comparable", "not comparable"]
    assert table["difference"].to_list() == [
        None,
        pytest.approx(runs[ODD].macro_f1 - runs["words"].macro_f1),
        None,
        None,
    ]


def test_events_are_the_units_under_the_group_split(demo):
    arms = {v: gdmfn.train(demo, views=v, split="group", layers=0) for v in ("words", "characters")}
    comparison = gdmfn.compare(arms)
    assert f"{demo.articles['group'].n_unique()} events" in comparison.method()
    assert comparison.sentence() == "No clear difference from “words”."


def test_the_breakdowns_add_up(runs, demo):
    comparison = gdmfn.compare({name: runs[name] for name in ("words", ODD)})
    for table in (breakdowns.by_event(comparison), breakdowns.by_degree(comparison)):
        own = table.filter(arm="words")
        assert np.average(own["score"], weights=own["articles"]) == pytest.approx(
            runs["words"].accuracy
        )
    by_class = breakdowns.by_class(comparison).filter(arm="words")
    assert by_class["score"].mean() == pytest.approx(runs["words"].macro_f1, abs=0.005)
    assert breakdowns.differing_settings(comparison.runs).columns == [
        "arm",
        "further views",
        "seeds",
    ]
    one, other = (run.table() for run in comparison.runs.values())
    differing = one.filter(one["prediction"] != other["prediction"])["id"]
    assert set(breakdowns.disagreements(*comparison.runs.values())["id"]) == set(differing)


def test_every_export_has_its_method_and_keeps_names_as_text(runs):
    files = {suffix: write(gdmfn.compare(runs)) for suffix, write in COMPARISON_FORMATS.items()}
    assert all(b"jackknife" in content for suffix, content in files.items() if suffix != ".png")
    assert pl.read_csv(files[".csv"])["arm"][1] == "'" + ODD
    assert rb"\textbackslash{}input\{x\} \$a\_b\$ \textbar{}" in files[".tex"]
    assert files[".tex"].isascii() and rb"50\%" in files[".tex"]
    assert rb"\$a\_b\$ \| \<b\>\!\[\](u)" in files[".md"]
    assert ODD in ElementTree.fromstring(files[".svg"]).itertext()


def test_the_command_that_repeats_a_run_does(tables, command):
    gdmfn.load(*tables, name="-it's $HOME")
    settings = {"views": "words,timeseries", "epochs": 2, "layers": 1, "dropout": 0.25}
    first = gdmfn.train("-it's $HOME", name="a; b", preset="dmfn", **settings)
    found = json.loads(command("repeat", "a; b", "--json")[1])
    assert command(*shlex.split(found["command"])[1:])[0] == 0
    again = gdmfn.open_run("a; b-2")
    assert again.summary.settings == first.summary.settings
    assert np.array_equal(again.beliefs.probabilities, first.beliefs.probabilities)
    assert len(found["data_hash"]) == 64 and "torch" in found["versions"]
    assert json.loads(command("compare", "a; b", "a; b-2", "--json")[1])["arms"][1]["high"] == 0
