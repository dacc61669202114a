"""Writes a comparison as aligned text or as Markdown."""

import re
from collections import Counter

from .compare import Change, Outcome, any_time_compared
from .wording import counted, duration, one_line

NUMERIC_COLUMNS = {"old", "new", "change", "interval"}
NOTE_LENGTH = 200


def percent(ratio: float) -> str:
    return f"{(ratio - 1) * 100:+.1f}%"


def cells(change: Change) -> dict[str, str]:
    row, ratio = change.row, change.ratio
    note = change.note if len(change.note) <= NOTE_LENGTH else change.note[:NOTE_LENGTH] + "…"
    return {
        "verdict": change.outcome.value.upper() if change.is_regression else change.outcome.value,
        "host": row.run.host,
        "filter": row.case.spec,
        "image": row.case.image,
        "backend": row.name,
        "old": duration(change.old_ns) if change.old_ns else "",
        "new": duration(change.new_ns) if change.new_ns else "",
        "change": percent(ratio.value) if ratio else "",
        "interval": " to ".join(map(percent, ratio.bounds)) if ratio else "",
        "note": note,
    }


def table(changes: list[Change]) -> list[list[str]]:
    """The header and the rows, without the columns that say nothing."""
    rows = [cells(change) for change in changes]
    columns = [name for name in rows[0] if any(row[name] for row in rows)]
    if "host" in columns and len({row["host"] for row in rows}) == 1:
        columns.remove("host")
    return [columns, *([one_line(row[name]) for name in columns] for row in rows)]


def summary(changes: list[Change], threshold_pct: float, peer: str) -> str:
    counts = Counter(change.outcome for change in changes)
    tally = ", ".join(
        f"{counts[outcome]} {outcome.value}" for outcome in Outcome if counts[outcome]
    )
    if regressions := sum(change.is_regression for change in changes):
        headline = counted(regressions, "regression")
    elif any_time_compared(changes):
        headline = "No regression"
    else:
        headline = "No times could be compared"
    relative = f", times relative to {peer}" if peer else ""
    return f"{headline}: {tally} (threshold {threshold_pct:g}%{relative})"


def as_text(changes: list[Change], threshold_pct: float, peer: str | None) -> str:
    rows = table(changes)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    template = "  ".join(
        f"{{:{'>' if name in NUMERIC_COLUMNS else '<'}{width}}}"
        for name, width in zip(rows[0], widths, strict=True)
    )
    summary_line = summary(changes, threshold_pct, one_line(peer or ""))
    return "\n".join([*(template.format(*row).rstrip() for row in rows), "", summary_line, ""])


def code_span(text: str) -> str:
    """Only a code span stops forges from making links, mentions, emoji and maths out of text."""
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    padding = " " if "`" in text else ""
    # A backslash of the text's own would undo the escape of a bar that follows it.
    escaped = text.replace("\\|", "\\ |").replace("|", "\\|")
    return f"{fence}{padding}{escaped}{padding}{fence}" if text else ""


def as_markdown(changes: list[Change], threshold_pct: float, peer: str | None) -> str:
    header, *rows = table(changes)
    ours = [name == "verdict" or name in NUMERIC_COLUMNS for name in header]
    lines = [header, ["--:" if name in NUMERIC_COLUMNS else "---" for name in header]]
    for row in rows:
        lines.append(
            [cell if own else code_span(cell) for cell, own in zip(row, ours, strict=True)]
        )
    summary_line = summary(changes, threshold_pct, code_span(one_line(peer or "")))
    return "\n".join(
        [f"**{summary_line}**", "", *(f"| {' | '.join(line)} |" for line in lines), ""]
    )
