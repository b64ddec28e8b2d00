import datetime as dt
import subprocess
import sys
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from structlog.testing import capture_logs

from chartfleet.contracts.documents import Document
from runners.retrieval.chart import IndexedChart
from runners.retrieval.embedders import embed_document
from runners.retrieval.passages import CUTS_VERSION, PASSAGE_CHARS, passages, sentences


class Themes:
    """One dimension for diuretics, one for walking and one for the rest."""

    name, remote, broken = "themes", False, False

    def embed(self, texts):
        if self.broken:
            raise RuntimeError(f"cannot embed {texts}")
        themes = [("furosemide", "diuretic"), ("cane", "walk")]
        rows = [next((n for n, words in enumerate(themes) if any(w in t for w in words)), 2) for t in texts]
        return np.eye(3, dtype=np.float32)[rows]


def found(chart, query, limit=8):
    return [
        chart.documents[span.document_id].text[span.start : span.end] for span in chart.search(query, limit)
    ]


def chart_of(*texts, embedder=None, without=()):
    documents = [Document(text=text) for text in texts]
    vectors = {
        each.id: embed_document(embedder, each) for each in documents if embedder and each.text not in without
    }
    return IndexedChart(documents, embedder=embedder, vectors=vectors)


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("allergies", "Allergic to codeine"),
        ("blood pressure", "BP 120/80"),
        ("HbA1c", "Hemoglobin A1c 7.1"),
        ("weight", "She weighed 70kg"),
        ("Meniere", "MÉNIÈRE disease"),
        ("血圧", "本日の血圧は高い"),
        ("давление", "Давление высокое"),
    ],
)
def test_keywords_find_other_spellings_and_nothing_else(query, text):
    assert found(chart_of("Slept well", text), query) == [text]


def test_a_rare_word_outweighs_a_common_one():
    chart = chart_of("dose dose of senna", "dose of aspirin", "dose of iron", "takes warfarin nightly")
    assert found(chart, "warfarin dose", 1) == ["takes warfarin nightly"]


def test_meaning_finds_what_keywords_miss_and_agreement_comes_first():
    chart = chart_of("takes furosemide", "uses a cane", "a diuretic was added", embedder=Themes())
    assert found(chart, "diuretic") == ["a diuretic was added", "takes furosemide"]


def test_a_document_without_vectors_can_still_come_first():
    late = "diuretic diuretic"
    chart = chart_of(
        "takes furosemide", "a diuretic was added today", late, embedder=Themes(), without=[late]
    )
    assert found(chart, "diuretic", 1) == [late]


@pytest.mark.parametrize("stored", [b"", b"odd", b"\0" * 10])
def test_vectors_that_do_not_fit_are_ignored(stored):
    note = Document(text="a diuretic was added")
    assert found(IndexedChart([note], embedder=Themes(), vectors={note.id: stored}), "diuretic") == [
        note.text
    ]


def test_a_failing_embedder_leaves_keywords_and_logs_no_text():
    chart = chart_of("takes furosemide", "a diuretic was added", embedder=(embedder := Themes()))
    embedder.broken = True
    with capture_logs() as logs:
        assert found(chart, "diuretic") == ["a diuretic was added"]
    assert logs and "diuretic" not in str(logs)


def test_the_newest_copy_leads_and_other_copies_crowd_nothing_out():
    copies = [
        Document(text="takes aspirin", external_id=str(day), date=dt.date(2026, 1, day))
        for day in range(1, 20)
    ]
    other = Document(text="aspirin was stopped last week")
    assert [span.document_id for span in IndexedChart([*copies, other]).search("aspirin", 3)] == [
        copies[-1].id,
        other.id,
        copies[-2].id,
    ]


@pytest.mark.parametrize("texts", [(), ("",), (" \n",), ("the of",), ("a note",)])
@pytest.mark.parametrize("query", ["", "?", "weight " * 5000], ids=["empty", "mark", "long"])
def test_nothing_to_find(texts, query):
    assert chart_of(*texts).search(query) == []


@given(
    st.lists(
        st.sampled_from(["Word", "word", " ", ". ", "\n", "\r\n", "\n\n", "# ", "。", "x" * 300]), max_size=60
    )
)
def test_passages_are_short_and_hold_all_the_text_once(pieces):
    text = "".join(pieces)
    bounds = passages(text)
    assert all(0 < end - start <= PASSAGE_CHARS for start, end in bounds)
    assert all(before[1] <= after[0] for before, after in pairwise(bounds))
    assert "".join("".join(text[start:end] for start, end in bounds).split()) == "".join(text.split())


def test_sentences_survive_titles_decimals_and_wrapped_lines():
    parts = [
        "Dr. Lee gave 2.5 mg.",
        "She denies any dizziness, nausea, palpitations, cough or\nchest pain.",
        "BP 120/80",
    ]
    text = "\n".join(parts) + "\nno edema"
    assert [text[start:end] for start, end in sentences(text)] == [*parts, "no edema"]


def test_a_unit_ends_a_sentence_and_an_initial_does_not():
    parts = ["Potassium 4.1 mmol/L.", "Temp 98.6 F.", "Seen by J. Ames."]
    text = " ".join(parts)
    assert [text[start:end] for start, end in sentences(text)] == parts


def test_moving_the_cuts_needs_a_new_version_since_stored_vectors_follow_them():
    text = "# One\n" + "A sentence of some length. " * 24 + "\n\n# Two\nShort."
    assert (CUTS_VERSION, passages(text)) == (2, [(0, 491), (492, 653), (656, 668)])


UNDER_GEVENT = """
from gevent import monkey; monkey.patch_all()
import gevent
from runners.retrieval.offload import Once, off_hub

hub_ran = monkey.get_original("_thread", "allocate_lock")()
hub_ran.acquire()
builds = []

def build():
    builds.append(hub_ran.acquire(timeout=20))
    return "index"

once = Once(build)
with gevent.Timeout(0.01, False):
    once()
askers = [gevent.spawn(once) for _ in range(200)]
gevent.spawn(hub_ran.release)
print({each.get() for each in askers}, builds)
try:
    off_hub(lambda: int("Jane Doe"))
except ValueError:
    print("raised")
"""


def test_one_build_serves_every_greenlet_while_the_hub_runs_and_errors_are_not_printed():
    ran = subprocess.run([sys.executable, "-c", UNDER_GEVENT], capture_output=True, text=True, check=True)
    assert ran.stdout == "{'index'} [True]\nraised\n"
    assert "Jane" not in ran.stderr
