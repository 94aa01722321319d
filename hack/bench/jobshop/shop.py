"""What the two CP-SAT models need to know of a shop, which is a jobshop.Shop as JSON."""

from typing import Any

Json = dict[str, Any]

MAKESPAN = 0
ANY_MACHINE = -1


def intervals(calendar: list[Json] | None, horizon: int) -> list[tuple[int, int]]:
    return [(c["From"], c["Until"]) for c in calendar or [] if c["From"] < horizon]


def closed_time(shop: Json, machine: int, horizon: int) -> list[tuple[int, int]]:
    calendars = shop["Calendars"]
    return intervals(calendars[machine], horizon) if calendars else []


class Setups:
    def __init__(self, shop: Json) -> None:
        self.times: dict[tuple[int, str, str], int] = {
            (s["Machine"], s["From"], s["To"]): s["Duration"]
            for s in shop["Setups"] or []
        }

    def between(self, machine: int, first: Json, second: Json) -> int:
        families = first["Family"], second["Family"]
        shared = self.times.get((ANY_MACHINE, *families), 0)
        return self.times.get((machine, *families), shared)
