import pytest

from chartfleet.contracts.errors import BadInput
from chartfleet.evaluation.judging import judge, labels_from_overrides
from chartfleet.evaluation.matching import Label
from chartfleet.evaluation.report import report, shortfalls
from chartfleet.evaluation.statistics import cohens_kappa, mcnemar, rate
from tests.support.results import held, overridden, result, shipped, verdict


def labels(**expected):
    return [Label(item=item, expected=value, where=item) for item, value in expected.items()]


def scored(run, truth, **options):
    return report(judge([run], truth).items, **options)


def counts(measured):
    return measured.count, measured.of


@pytest.mark.parametrize(
    ("count", "of", "low", "high"),
    [(81, 263, 0.2553, 0.3662), (15, 148, 0.0624, 0.1605), (0, 20, 0, 0.1611), (1, 29, 0.0061, 0.1718)],
)
def test_wilson_intervals(count, of, low, high):
    assert (rate(count, of).low, rate(count, of).high) == pytest.approx((low, high), abs=5e-5)


def test_kappa():
    pairs = [("y", "y")] * 20 + [("y", "n")] * 5 + [("n", "y")] * 10 + [("n", "n")] * 15
    assert cohens_kappa(pairs) == pytest.approx(0.4)
    assert cohens_kappa([("y", "n"), ("n", "y")]) == -1
    assert cohens_kappa([("y", "y")]) is cohens_kappa([]) is None


@pytest.mark.parametrize(
    ("gains", "losses", "p"),
    [(0, 0, 1), (5, 0, 2 / 32), (1, 9, 22 / 1024), (10_000, 10_000, 1), (5000, 0, 0)],
)
def test_the_paired_test_is_exact(gains, losses, p):
    assert mcnemar(gains, losses) == p


def test_each_kind_of_outcome_is_counted_once():
    run = result(
        shipped("right", 1),
        shipped("wrong", 2),
        shipped("invented", 3),
        held("caught", "2", "quote_not_found", "no_citation", "low_confidence"),
        held("lost", "1", "quote_not_found", "low_confidence", "ocr_source"),
        held("silent", None),
        held("blank", None),
        held("skipped", "9", "condition_not_met", status="skipped"),
        held("outage", None, "provider_error", status="error"),
    )
    truth = labels(
        right=1, wrong=1, invented=None, caught=1, lost=1, silent=1, blank=None, skipped=None, outage=None
    )
    full = scored(run, truth)
    overall = full.overall

    assert counts(overall.coverage) == (2, 5)
    assert counts(overall.accuracy) == (1, 3)
    assert counts(overall.wrong_shipped) == (2, 9)
    assert counts(overall.agreement) == (3, 9), "an outage is not rightly blank"
    assert (overall.unfinished, overall.held.caught, overall.held.cost) == (1, 1, 1)
    gates = {reason: (effect.caught, effect.cost) for reason, effect in overall.gates.items()}
    assert gates == {"quote_not_found": (1, 0), "no_citation": (1, 0), "low_confidence": (1, 1)}
    assert counts(full.items["wrong"].accuracy) == (0, 1)
    assert [each.item for each in full.mistakes] == [
        "wrong",
        "invented",
        "caught",
        "lost",
        "silent",
        "outage",
    ]


def test_audit_verdicts_are_scored_however_the_labels_spell_them():
    run = result(
        verdict("a", "pass"),
        verdict("b", "fail"),
        verdict("c", "not_applicable"),
        verdict("d", "pass"),
        held("e", "pass", "outside_window", status="needs_review"),
        held("f", "needs_review", "model_unsure", status="needs_review"),
        kind="audit",
    )
    overall = scored(run, labels(a="Yes", b="Not met", c="N/A", d="FAIL", e="fail", f="needs_review")).overall
    assert (counts(overall.accuracy), counts(overall.agreement)) == ((3, 4), (4, 6))
    assert {reason: effect.caught for reason, effect in overall.gates.items()} == {"outside_window": 1}
    assert overall.kappa == pytest.approx((4 / 6 - 8 / 36) / (1 - 8 / 36))
    with pytest.raises(BadInput, match="a: an audit label is"):
        scored(run, labels(a="pas"))


def test_the_curve_lets_in_only_what_confidence_alone_held_back():
    run = result(
        shipped("a", 1, 0.95),
        shipped("b", 1, 0.58),
        held("c", "1", "quote_not_found", "low_confidence", confidence=0.29),
        held("d", "2", "low_confidence", confidence=0.2),
        held("e", "1", "no_citation", "low_confidence", confidence=0.4),
    )
    truth = labels(a=1, b=1, c=1, d=1, e=1)
    full = scored(run, truth)
    points = [(point.min_confidence, point.coverage.count, point.error.count) for point in full.curve]
    assert points == [(0.95, 1, 0), (0.58, 2, 0), (0.29, 3, 0), (0.2, 4, 1)]
    assert full.suggested.min_confidence == 0.29
    assert scored(run, truth, target_accuracy=0.5).suggested.min_confidence == 0.29, "0.2 adds only an error"
    assert scored(result(shipped("a", 2)), truth).suggested is None


def test_overrides_are_labels_and_the_run_is_what_is_scored():
    old = {"fixed": 1, "fixed too": 1, "broken": 5, "same": 5}
    before = result(
        *(overridden(shipped(i, v), shipped(i, 5)) for i, v in old.items()), shipped("unreviewed", 1)
    )
    new = {"fixed": 5, "fixed too": 5, "broken": 1, "same": 5, "unreviewed": 2}
    after = result(*(shipped(item, value) for item, value in new.items()), job="j2")

    truth = labels_from_overrides([before], [after])
    comparison = report(judge([after], truth).items, judge([before], truth).items).comparison
    assert (comparison.paired, comparison.agreement.fixes, comparison.agreement.breaks) == (4, 2, 1)
    assert (comparison.before.wrong_shipped.count, comparison.after.wrong_shipped.count) == (2, 1)


def test_overrides_keep_to_their_episode_and_the_latest_stands():
    def corrected(value, days=0, **job):
        return result(overridden(shipped("a", 1), shipped("a", value), days), days=days, **job)

    run = [
        corrected(3, 1, job="j2", episode="e1"),
        corrected(2, episode="e1"),
        corrected(1, job="j3", episode="e2"),
    ]
    judged = judge(run, labels_from_overrides(run)).items
    assert {(each.label.episode, each.label.expected, each.right) for each in judged} == {
        ("e1", 3, False),
        ("e2", 1, True),
    }


def test_a_label_must_fit_one_answer():
    run = [result(shipped("a", 1), shipped("A", 2)), result(shipped("a", 3), patient="p2", job="j2")]
    with pytest.raises(BadInput, match="fits 2 answers"):
        judge(run, labels(a=1))
    truth = [
        Label(item=item, expected=0, case=case) for item, case in [("A", "P1"), ("a", "j2"), ("a", "p3")]
    ]
    judged = judge(run, truth)
    assert ([each.answer for each in judged.items], judged.unmatched) == ([2, 3], (truth[2],))


def test_a_repeated_label_counts_once_and_a_contradiction_is_refused():
    run = [result(shipped("a", 1))]
    assert len(judge(run, labels(a="1") + labels(a="1.0")).items) == 1
    for first, second in [("1", "2"), ("10 mg", "10 mcg")]:
        with pytest.raises(BadInput, match="different labels"):
            judge(run, labels(a=first) + labels(a=second))


def test_a_floor_is_met_at_its_value_and_missed_when_nothing_shipped():
    half = scored(result(shipped("a", 1), shipped("b", 2)), labels(a=1, b=1)).overall
    assert shortfalls(half, min_accuracy=0.5, min_coverage=1, max_wrong=1) == []
    assert len(shortfalls(half, min_accuracy=0.51, max_wrong=0)) == 2
    assert shortfalls(scored(result(held("a", None)), labels(a=1)).overall, min_accuracy=0.5)
