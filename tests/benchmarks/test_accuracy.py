import re
from pathlib import Path

import pytest
import yaml

from benchmarks.accuracy import figures, invented, public
from benchmarks.accuracy.cases import sample
from chartfleet.contracts.flags import Flag, Reason
from chartfleet.contracts.results import ItemResult
from chartfleet.evaluation.judging import judge_item
from chartfleet.evaluation.matching import Label
from tests.support.data import shared


@pytest.mark.parametrize("read", [public.medcalc, public.aci])
def test_the_parts_share_no_patient_and_no_note(read):
    cases = list(read(shared("labelled")))
    tune, report = (sample(cases, part, len(cases), 40) for part in ("tune", "report"))
    assert len(tune) + len(report) == len({case.patient_id for case in cases}) > 200
    assert report == sample(cases, "report", len(cases), 0)[40:]
    assert not {case.documents[0].text for case in tune} & {case.documents[0].text for case in report}


def test_the_invented_parts_share_no_wording():
    def wordings(node):
        if isinstance(node, str):
            return {node}
        children = node.values() if isinstance(node, dict) else node if isinstance(node, list) else ()
        return set().union(*map(wordings, children))

    folder = Path(invented.__file__).parent / "wordings"
    tune, report = (
        wordings([yaml.safe_load(file.read_bytes()) for file in folder.glob(f"{part}*.yaml")])
        for part in ("tune", "report")
    )
    assert not {each for each in tune & report if " " in each}


def test_invented_charts_are_seeded_and_their_truth_is_the_last_value_stated():
    cases = invented.invented("tune", 60)
    assert cases[:3] == invented.invented("tune", 3)
    counts = set()
    for case in (case for case in cases if "systolic" in case.truth):
        text = "\n".join(each.text for each in sorted(case.documents, key=lambda each: each.date))
        stated = [int(each) for each in re.findall(r"(?:BP|Blood pressure) (\d+)/", text)]
        assert case.truth["systolic"] == (stated[-1] if stated else None)
        counts.add(len(stated))
    assert counts == {0, 1, 2}


def test_missed_targets_are_said_to_be_missed():
    held = {"status": "no_answer", "flags": [Flag(reason=Reason.LOW_CONFIDENCE)], "proposed": "2"}
    results = [{"status": "answered", "value": value} for value in (1, 2, 3)] + [held]
    items = [judge_item(Label(item="f", expected=1), ItemResult(id="f", **each)) for each in results]
    assert "wrong answers shipped  2, and 3 with gates off" in figures.describe("set", items)
    assert [line.split()[0] for line in figures.verdicts(items).splitlines()] == ["MISSED", "met", "MISSED"]
