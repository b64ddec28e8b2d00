"""The confidence gate."""

from chartfleet.contracts.config import Gates
from chartfleet.contracts.flags import Flag, Reason
from gates.outcome import Outcome


def check_confidence(confidence: float | None, config: Gates) -> Outcome:
    """A confidence that is missing, or is not between 0 and 1, reaches no minimum."""
    minimum = config.min_confidence
    if (
        not config.enforce_confidence
        or not minimum
        or (confidence is not None and minimum <= confidence <= 1)
    ):
        return Outcome()
    given = "none" if confidence is None else f"{confidence:g}"
    return Outcome(
        Flag(reason=Reason.LOW_CONFIDENCE, detail=f"confidence {given}; required {minimum:g} to 1")
    )
