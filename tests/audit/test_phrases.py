import numpy as np
import pytest
from scipy.stats import hypergeom

from gdmfn.audit.checks import bearing_on_score
from gdmfn.audit.cleaning import cleaned
from gdmfn.audit.phrases import _fisher
from tests.audit.planted import (
    CHINESE,
    COUNT,
    IS_FAKE,
    inserted,
    kinds,
    only_finding,
    planted,
    texts,
)

MARKED = IS_FAKE & (np.arange(COUNT) % 4 == 0)
FOOTER = " ".join(f"legal{number}" for number in range(600))


def stamped(form, plain):
    return [form.format(text) if mark else text for text, mark in zip(plain, MARKED, strict=True)]


@pytest.mark.parametrize(
    ("form", "phrase", "plain"),
    [
        ("(Wire) - {}", "(Wire) -", texts()),
        ("{} Photo: $5 [b]", "Photo: $5 [b]", texts()),
        ("{} More at https://owl.example/1", "More at ⎘", texts()),
        (f"{{}} {FOOTER}", FOOTER, texts()),
        ("{}请转发给家人", "请转发给家人", texts(words=CHINESE, space="")),
        ("{}via微博", "via微博", texts(words=CHINESE, space="")),
    ],
    ids=["dateline", "credit", "link", "long footer", "chinese", "mixed"],
)
def test_a_stamp_at_an_edge_is_found_whole_and_taken_out(form, phrase, plain):
    dataset = planted(text=stamped(form, plain))
    finding = only_finding(dataset)
    assert finding.fix.phrases == [phrase]
    assert finding.tallies[0].by_class == {"fake": MARKED.sum(), "real": 0}
    assert cleaned(dataset, [finding]).texts.to_list() == plain


@pytest.mark.parametrize(
    "phrase", ["click here to subscribe", "this story goes on below the advert"]
)
def test_a_long_phrase_is_found_anywhere(phrase):
    assert only_finding(planted(text=inserted(phrase, MARKED))).fix.phrases == [phrase]


@pytest.mark.parametrize("length", [8, 60])
@pytest.mark.parametrize("topic", ["vaccine", "moon landing hoax"])
def test_a_topic_is_no_stock_phrase_however_well_it_predicts(topic, length):
    assert kinds(planted(text=inserted(topic, IS_FAKE, texts(length=length)))) == []


def test_a_footer_on_every_class_is_neither_a_leak_nor_a_copy():
    footer = " ".join(f"legal{number}" for number in range(80))
    assert kinds(planted(text=[f"{text} {footer}" for text in texts(length=10)])) == []


def test_a_phrase_bears_on_a_score_only_if_training_sees_it():
    dataset = planted(text=stamped("(Wire) - {}", texts()))

    def found(tested, **options):
        findings = bearing_on_score(dataset, tested - 1, ~tested[None], "test", **options)
        return [finding.kind for finding in findings]

    late = np.arange(COUNT) >= COUNT / 2
    assert found(late) == ["phrase"]
    assert found(late, reads_text=False) == found(late | MARKED) == found(late & ~MARKED) == []


@pytest.mark.parametrize("hits", [3, 12, 20])
def test_the_exact_test_agrees_with_scipy(hits):
    assert _fisher(hits, 20, 70, 300) == pytest.approx(
        hypergeom.sf(hits - 1, 300, 70, 20), abs=0, rel=1e-8
    )
