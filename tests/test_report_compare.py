"""The regression gate."""

import re

import pytest

from bench_report.compare import compare
from bench_report.results import load
from report_harness import MARKUP, RESULTS, changed, report, rows_of, with_markup, write

TIMES = "median_ns ci_low_ns ci_high_ns min_ns".split()


def timed(median, low=None, high=None, fastest=None, **cells):
    """A cpu row, with an interval of ±1 % unless told."""
    times = median, low or median * 0.99, high or median * 1.01, fastest or median * 0.97
    row = rows_of(filter="sobel", width=640, backend="cpu")[0]
    return {**row, **dict(zip(TIMES, times, strict=True)), "speedup": "", **cells}


def untimed(status, **cells):
    return timed(1, status=status, **dict.fromkeys(TIMES, ""), **cells)


@pytest.fixture
def changes(tmp_path):
    def between(old, new, threshold=10, peer=None):
        sides = (load([write(tmp_path / "side.csv", rows)]).rows for rows in (old, new))
        return compare(*sides, threshold, peer)

    return between


def outcomes(found):
    return [change.outcome.value for change in found]


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        (timed(130), ["slower"]),
        (timed(70), ["faster"]),
        (timed(109), ["undecided"]),
        (timed(130, low=105, high=150, fastest=100), ["undecided"]),
        (timed(130, ci_low_ns="", ci_high_ns=""), ["undecided"]),
        (timed(300, ci_low_ns="", ci_high_ns=""), ["slower"]),
        # A loose median above an unchanged fastest sample is a disturbed run; a tight one is not.
        (timed(130, low=122, fastest=97), ["undecided"]),
        (timed(130, low=122), ["slower"]),
        (timed(130, fastest=97), ["slower"]),
        (timed(130, host="another-runner"), ["slower"]),
        (timed(200, threads=1), ["slower"]),
        (timed(200, device="Another CPU"), ["other device"]),
        (timed(200, device_type="emulated"), ["other device"]),
        (timed(200, row_padding=0), ["gone", "new"]),
        (timed(200, cache="cold"), ["gone", "new"]),
        (untimed("ok"), ["not timed"]),
        *(
            (untimed(status, device=""), ["broken"])
            for status in "mismatch error crashed timeout unsupported unavailable".split()
        ),
    ],
)
def test_outcome_of_one_row(changes, new, expected):
    assert outcomes(changes([timed(100)], [new])) == expected


def test_a_row_that_was_never_right_is_no_regression(changes):
    assert outcomes(changes([untimed("mismatch")], [untimed("crashed")])) == ["not timed"]
    assert outcomes(changes([untimed("mismatch")], [timed(100)])) == ["fixed"]


def test_an_emulation_is_judged_by_its_status_alone(changes):
    old = [timed(100, device_type="emulated")]
    assert outcomes(changes(old, [timed(500, device_type="emulated")])) == ["undecided"]
    assert outcomes(changes(old, [untimed("mismatch", device_type="emulated")])) == ["broken"]


def test_each_machine_meets_itself(changes):
    old = [timed(100, host="a"), timed(200, host="b")]
    found = changes(old, [timed(200, host="b"), timed(200, host="a")])
    assert [(change.row.run.host, change.outcome.value) for change in found] == [
        ("a", "slower"),
        ("b", "undecided"),
    ]


def test_repeated_runs_outvote_a_disturbed_one_and_narrow_the_noise(changes):
    def runs(*medians):
        return [
            timed(median, median * 0.85, median * 1.15, median * 0.8, timestamp=number)
            for number, median in enumerate(medians)
        ]

    assert outcomes(changes(runs(100, 101, 99), runs(100, 300, 102))) == ["undecided"]
    assert outcomes(changes(runs(100), runs(130))) == ["undecided"]
    assert outcomes(changes(runs(100, 101, 99), runs(130, 131, 129))) == ["slower"]


@pytest.mark.parametrize("paired", [False, True])
def test_relative_times_cancel_a_slower_machine(changes, paired):
    def run(reference, cpu):
        ratio = reference / cpu
        speedups = {"speedup": ratio, "speedup_low": ratio * 0.99, "speedup_high": ratio * 1.01}
        return [timed(reference, backend="reference"), timed(cpu, **speedups if paired else {})]

    def cpu_outcome(new):
        found = changes(run(1000, 100), new, peer="reference")
        return outcomes(change for change in found if change.row.label == "cpu")

    assert cpu_outcome(run(2000, 200)) == ["undecided"]
    assert cpu_outcome(run(500, 100)) == ["slower"]
    assert cpu_outcome(run(2000, 100)) == ["faster"]


def test_exit_statuses(tmp_path):
    fast, slow = write(tmp_path / "a.csv", [timed(100)]), write(tmp_path / "b.csv", [timed(130)])
    assert re.search(
        r"SLOWER .* cpu +100 ns +130 ns +\+30.0%", report("compare", fast, slow, status=3).stdout
    )
    assert "1 faster" in report("compare", slow, fast).stdout
    assert "No regression" in report("compare", fast, slow, "--threshold", "40").stdout
    assert "No regression" in report("compare", RESULTS, RESULTS).stdout
    report("compare", fast, write(tmp_path / "c.csv", [untimed("mismatch")]), status=3)
    report("compare", fast, slow, "--threshold", "nan", status=2)
    assert "it has cpu" in report("compare", fast, slow, "--relative-to", "gpu", status=2).stderr


@pytest.mark.parametrize(
    ("new", "status"),
    [
        ([timed(100), timed(100, cache="cold")], 0),
        ([timed(100, cache="cold")], 2),
        ([timed(100, device="Another CPU")], 2),
        ([timed(100, device_type="emulated")], 2),
        ([untimed("ok")], 2),
        ([untimed("mismatch")], 3),
    ],
)
def test_a_strict_gate_never_passes_what_it_could_not_compare(tmp_path, new, status):
    unjudged = [
        timed(100, backend="tidsp", device_type="emulated"),
        untimed("unavailable", backend="npp"),
    ]
    old = write(tmp_path / "old.csv", [timed(100), *unjudged])
    new = write(tmp_path / "new.csv", new + unjudged)
    process = report("compare", old, new, "--strict", status=status)
    assert ("1 time of" in process.stderr) == (status == 2)


@pytest.mark.parametrize(
    ("old", "new", "status"),
    [
        ([timed(100)], [timed(100, device="Another CPU")], 2),
        ([timed(100)], [timed(100, cache="cold")], 2),
        ([timed(100)], [untimed("ok")], 2),
        ([timed(100), timed(100, cache="cold")], [timed(100)], 0),
        ([untimed("ok")], [untimed("ok")], 0),
    ],
)
def test_no_gate_passes_with_every_time_uncompared(tmp_path, old, new, status):
    paths = write(tmp_path / "old.csv", old), write(tmp_path / "new.csv", new)
    report("compare", *paths, status=status)


def test_markdown_keeps_names_as_text(tmp_path):
    rows = changed(with_markup([untimed("error")]), detail=f"one\ntwo {MARKUP}")
    path = write(tmp_path / "a.csv", rows)
    header, _, line = report("compare", path, path, "--markdown").stdout.splitlines()[2:]
    assert len(re.split(r"(?<!\\)\|", line)) == len(header.split("|"))
    assert "cpu" + MARKUP.replace("|", r"\|") in line
    assert re.sub(r"`` .*? ``|[| ]", "", line) == "nottimed"
