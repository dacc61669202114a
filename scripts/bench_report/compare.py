"""Decides, row by row, what changed between two sets of results."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from statistics import median
from typing import NamedTuple

from .csvfile import InputError
from .results import Case, Estimate, Row, Run, group_by

DEFAULT_THRESHOLD_PCT = 10.0
# Margins are natural logarithms of a ratio. One sample may be off by half.
MARGIN_WITHOUT_INTERVAL = math.log(1.5)
# Unrest widens a margin by at most this many times itself: a tight median that moved has moved.
MOST_UNREST_IN_MARGINS = 3
# For normal scatter, 95 % of values lie within this many median deviations.
DEVIATIONS_IN_MARGIN = 3


class Outcome(Enum):
    """In the order of the report."""

    BROKEN = "broken"
    SLOWER = "slower"
    FASTER = "faster"
    FIXED = "fixed"
    OTHER_DEVICE = "other device"
    GONE = "gone"
    NEW = "new"
    UNDECIDED = "undecided"
    NOT_TIMED = "not timed"


@dataclass
class Change:
    row: Row
    outcome: Outcome
    old_ns: float | None
    new_ns: float | None
    ratio: Estimate | None = None
    note: str = ""
    exempt: bool = False

    @property
    def is_regression(self) -> bool:
        return self.outcome in (Outcome.BROKEN, Outcome.SLOWER)

    @property
    def escaped(self) -> bool:
        """It had a time, and might have grown slower without the gate knowing."""
        return bool(self.old_ns and not (self.ratio or self.is_regression or self.exempt))


class Level(NamedTuple):
    """The logarithm of a time or a ratio, and how far below and above it the truth may lie.

    An interval sees only the noise within its run. Other work on the machine can raise a whole
    run's median, but seldom its fastest sample: `unrest` is the distance between the two.
    """

    centre: float
    below: float
    above: float
    unrest: float = 0

    @staticmethod
    def of(estimate: Estimate, fastest: float | None = None) -> "Level":
        centre = math.log(estimate.value)
        if not estimate.interval:
            return Level(centre, MARGIN_WITHOUT_INTERVAL, MARGIN_WITHOUT_INTERVAL)
        low, high = map(math.log, estimate.interval)
        return Level(
            centre, centre - low, high - centre, centre - math.log(fastest or estimate.value)
        )

    def over(self, other: "Level") -> "Level":
        return Level(
            self.centre - other.centre,
            math.hypot(self.below, other.above),
            math.hypot(self.above, other.below),
            self.unrest - other.unrest,
        )

    def as_estimate(self) -> Estimate:
        """The part of a change that the fastest samples do not share counts as noise."""
        below = self.below + min(max(0, self.unrest), MOST_UNREST_IN_MARGINS * self.below)
        above = self.above + min(max(0, -self.unrest), MOST_UNREST_IN_MARGINS * self.above)
        low, high = math.exp(self.centre - below), math.exp(self.centre + above)
        return Estimate(math.exp(self.centre), (low, high))


class Side:
    """OLD or NEW: one run, or several that repeat the same rows."""

    def __init__(self, rows: list[Row], peer: str | None) -> None:
        self.rows = rows
        self.peer = peer
        self.peers: dict[tuple[Run, Case], Row] = {
            (row.run, row.case): row for row in rows if row.label == peer
        }
        if peer is not None and not self.peers:
            backends = ", ".join(dict.fromkeys(row.label for row in rows))
            raise InputError(f"{rows[0].source}: no backend {peer!r}; it has {backends}")

    def level_of(self, row: Row) -> Level | None:
        if not row.time:
            return None
        own = Level.of(row.time, row.min_ns)
        if self.peer is None:
            return own
        peer = self.peers.get((row.run, row.case))
        if not (peer and peer.time):
            return None
        ratio = own.over(Level.of(peer.time, peer.min_ns))
        if row.baseline == self.peer and row.speedup:
            # bench paired these round by round, which cancels what the two have in common.
            return Level(0, 0, 0, ratio.unrest).over(Level.of(row.speedup))
        return ratio

    def level(self, repeats: list[Row]) -> Level | None:
        levels = [level for row in repeats if (level := self.level_of(row))]
        if len(levels) < 2:
            return levels[0] if levels else None
        centre, below, above, unrest = map(median, zip(*levels, strict=True))
        scatter = DEVIATIONS_IN_MARGIN * median(abs(level.centre - centre) for level in levels)
        root = math.sqrt(len(levels))
        return Level(
            centre, math.hypot(below, scatter) / root, math.hypot(above, scatter) / root, unrest
        )


def device(row: Row) -> str:
    return f"{row.device} (emulated)" if row.emulated else row.device


def pair_repeats(old: list[Row], new: list[Row]) -> Iterator[tuple[list[Row], list[Row]]]:
    """Like meets like where a side holds several devices or thread counts; the rest, in order."""
    before, after = (group_by(rows, lambda row: (device(row), row.threads)) for rows in (old, new))
    unmatched = [rows for setup, rows in before.items() if setup not in after]
    for setup, rows in after.items():
        if setup in before:
            yield before[setup], rows
        elif unmatched:
            yield unmatched.pop(0), rows
        else:
            # A row that failed early names no device, and must still meet its old self.
            yield ([] if rows[0].status == "ok" else old), rows
    for rows in unmatched:
        yield rows, []


def pair_up(old: list[Row], new: list[Row]) -> Iterator[tuple[list[Row], list[Row]]]:
    """The repeats of each row on both sides. One side is empty for a row that is new or gone."""
    # Two runs in CI seldom have one host name, so it counts only if the sides share one.
    old_hosts, new_hosts = ({row.run.host for row in rows} for rows in (old, new))
    by_host = not old_hosts.isdisjoint(new_hosts)

    def identity(row: Row) -> tuple[str, Case, str]:
        return row.run.host if by_host else "", row.case, row.label

    old_groups, new_groups = group_by(old, identity), group_by(new, identity)
    for key in new_groups | old_groups:
        yield from pair_repeats(old_groups.get(key, []), new_groups.get(key, []))


def typical_ns(repeats: list[Row]) -> float | None:
    times = [row.time.value for row in repeats if row.time]
    return median(times) if times else None


def judge_status(before: list[Row], after: list[Row]) -> tuple[Outcome, str] | None:
    """None if both sides are right and on one device, so that their times decide."""
    if not after:
        return Outcome.GONE, ""
    wrong = next((row for row in after if row.status != "ok"), None)
    reason = ": ".join(filter(None, (wrong.status, wrong.detail))) if wrong else ""
    if not before:
        return Outcome.NEW, reason
    was_ok = any(row.status == "ok" for row in before)
    if wrong and was_ok:
        return Outcome.BROKEN, reason
    if wrong:
        return Outcome.NOT_TIMED, reason if wrong.failed else wrong.status
    if not was_ok:
        return Outcome.FIXED, f"was {before[0].status}"
    if device(before[0]) != device(after[0]):
        return Outcome.OTHER_DEVICE, f"was {device(before[0])}; now {device(after[0])}"
    return None


def judge_ratio(ratio: Estimate, threshold_pct: float) -> tuple[Outcome, str]:
    limit = 1 + threshold_pct / 100
    low, high = ratio.bounds
    if low > limit:
        return Outcome.SLOWER, ""
    if high < 1 / limit:
        return Outcome.FASTER, ""
    return Outcome.UNDECIDED, "" if 1 / limit <= ratio.value <= limit else "too noisy to tell"


def compare(
    old_rows: list[Row], new_rows: list[Row], threshold_pct: float, peer: str | None
) -> list[Change]:
    old, new = Side(old_rows, peer), Side(new_rows, peer)
    changes = []
    for before, after in pair_up(old.rows, new.rows):
        row, ratio = (after or before)[0], None
        old_ns, new_ns = typical_ns(before), typical_ns(after)
        if by_status := judge_status(before, after):
            outcome, note = by_status
        elif not (old_ns and new_ns):
            outcome, note = Outcome.NOT_TIMED, "verified only"
        elif row.emulated:
            outcome, note = Outcome.UNDECIDED, "an emulation's time is not judged"
        elif row.label == peer:
            outcome, note = Outcome.UNDECIDED, "the yardstick"
        elif (was := old.level(before)) and (now := new.level(after)):
            ratio = now.over(was).as_estimate()
            outcome, note = judge_ratio(ratio, threshold_pct)
            if before[0].threads != row.threads:
                threads = f"threads {before[0].threads} → {row.threads}"
                note = "; ".join(filter(None, (note, threads)))
        else:
            outcome, note = Outcome.UNDECIDED, f"{peer} has no time here"
        exempt = outcome is Outcome.UNDECIDED and (row.emulated or row.label == peer)
        changes.append(Change(row, outcome, old_ns, new_ns, ratio, note, exempt))
    order = {outcome: place for place, outcome in enumerate(Outcome)}
    return sorted(changes, key=lambda change: order[change.outcome])


def any_time_compared(changes: list[Change]) -> bool:
    return any(change.ratio for change in changes)
