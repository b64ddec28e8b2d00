import re

import pytest

from chartfleet.contracts.flags import Flag, Reason
from chartfleet.contracts.wording import for_auditor, for_chat


@pytest.mark.parametrize("reason", Reason)
def test_every_reason_has_both_voices(reason):
    [banner], [hedge] = for_auditor([Flag(reason=reason)]), for_chat([Flag(reason=reason)])
    assert banner and not re.search(r"\bI\b", banner)
    assert re.search(r"\bI\b", hedge) and "review" not in hedge


def test_flags_compose_in_order_and_only_the_auditor_sees_details():
    flags = [
        Flag(reason=Reason.OUTSIDE_WINDOW, detail="2026-04-02"),
        Flag(reason=Reason.LOW_CONFIDENCE),
        Flag(reason=Reason.OUTSIDE_WINDOW, detail="2026-04-09"),
    ]
    first, second, third = for_auditor(flags)
    assert "2026-04-02" in first and "confident" in second and "2026-04-09" in third
    assert for_chat(flags) == for_chat(flags[:1]) + for_chat(flags[1:2])
    assert "2026" not in " ".join(for_chat(flags))
