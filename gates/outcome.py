"""What every gate returns."""

from dataclasses import dataclass

from chartfleet.contracts.flags import Flag


@dataclass(frozen=True)
class Outcome:
    flag: Flag | None = None

    @property
    def held(self) -> bool:
        return self.flag is None
