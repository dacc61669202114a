"""What is timed and what is not. A pretend device sleeps, so only lower bounds and wide margins
are asserted; scripts/calibrate.py measures how good the figures are."""

import re
import statistics
import time

import pytest

from harness import QUICK, bench, built, plugin, read_rows, run_bench

MS = 1e6
TINY = ("--filter", "copy", "--size", "8x8")


def remote(*arguments, env=None, **settings):
    return bench(*TINY, "--backend", plugin("remote", **settings), *arguments, env=env)


def calls(tmp_path, *arguments):
    log = tmp_path / "calls"
    remote(*arguments, log=log).assert_all_ok()
    return log.read_text()


def test_a_run_is_timed_to_its_end_and_compilation_is_not():
    row = remote(*QUICK, ms=20, compile_ms=600).row
    assert 20 * MS <= float(row["min_ns"]) < 300 * MS
    assert float(row["setup_ns"]) >= 620 * MS


def test_transfers_count_host_to_host_only():
    row = remote(*QUICK, ms=1, transfer_ms=50).row
    assert float(row["upload_ns"]) >= 50 * MS and float(row["download_ns"]) >= 50 * MS
    assert float(row["min_ns"]) < 50 * MS and float(row["total_ns"]) >= 101 * MS
    assert float(row["frames_per_s"]) == pytest.approx(1e9 / float(row["total_ns"]), rel=1e-3)


def test_the_table_names_a_winner_in_place_and_host_to_host():
    quick, close = plugin("remote", ms=1, transfer_ms=25), plugin("remote", ms=15)
    table = run_bench(*TINY, "--backend", f"{quick},{close}", "--iterations=9", "--warmup=0").stdout
    assert f"Fastest with data in place: {quick}. Host to host: {close}." in table


@pytest.mark.parametrize(
    ("stamps", "expected"),
    [("right", ["4000", "10", "30"]), ("reversed", ["", "", ""]), ("unset", ["", "", ""])],
)
def test_only_sound_device_timestamps_are_reported(stamps, expected):
    row = remote(*QUICK, stamps=stamps).row
    assert [row["device_ns"], row["queued_ns"], row["submitted_ns"]] == expected
    assert float(row["median_ns"]) > 0


def test_each_frame_has_one_upload_and_one_download_and_no_buffer_is_timed_untouched(tmp_path):
    first_check = "PUrD"
    one_round = "(?:PUrd)?ur+durd"  # fresh memory, written whole; the samples; one frame
    last_checks = "uDUrDUrD"
    log = calls(tmp_path, "--iterations", 4, "--warmup", 0)
    assert re.fullmatch(f"{first_check}(?:{one_round}){{4}}{last_checks}", log)


def test_a_cold_run_follows_an_eviction(tmp_path):
    assert calls(tmp_path, "--iterations", 7, "--warmup", 0, "--cache", "cold").count("er") == 7
    assert "e" not in calls(tmp_path, *QUICK)


def test_warmup_is_exact(tmp_path):
    assert calls(tmp_path, "--iterations", 1, "--warmup", 9).startswith(f"PUrDu{'r' * 9}d")


@pytest.mark.parametrize("iterations", [1, 2, 26, 101])
def test_iterations_are_exact_and_the_samples_give_the_figures(tmp_path, iterations):
    file = tmp_path / "samples.csv"
    row = bench(*TINY, "--backend=reference", f"--iterations={iterations}", "--samples", file).row
    times = [float(sample["time_ns"]) for sample in read_rows(file.read_text())]
    assert len(times) == int(row["iterations"]) == iterations
    for column, statistic in [
        ("min_ns", min),
        ("median_ns", statistics.median),
        ("mean_ns", statistics.mean),
        ("max_ns", max),
    ]:
        assert float(row[column]) == pytest.approx(statistic(times), rel=1e-4)
    assert float(row["mpix_per_s"]) == pytest.approx(64e3 / float(row["median_ns"]), rel=1e-3)
    assert float(row["gb_per_s"]) == pytest.approx(128 / float(row["median_ns"]), rel=1e-3)
    if iterations == 1:
        assert (row["ci_low_ns"], row["ci_high_ns"], row["estimate"]) == ("", "", "loose")
    else:
        assert float(row["ci_low_ns"]) <= float(row["median_ns"]) <= float(row["ci_high_ns"])


def test_calls_near_the_clocks_resolution_are_timed_in_batches(tmp_path):
    file = tmp_path / "samples.csv"
    arguments = ["--filter=copy", "--size=1x1", "--budget=0.05", "--samples", file]
    row = bench(*arguments, "--backend", plugin("empty")).row
    batches = [int(sample["batch"]) for sample in read_rows(file.read_text())]
    assert min(batches) > 1 and sum(batches) == int(row["iterations"])


def test_a_device_that_heats_up_stays_level_with_itself():
    heating = plugin("remote", ms=2, ms_per_s=4, hot_since=time.time())
    first, second = bench(*TINY, "--backend", f"{heating},{heating}", "--iterations=50").rows
    assert float(first["max_ns"]) > 1.3 * float(first["min_ns"])
    assert float(second["speedup"]) == pytest.approx(1, abs=0.1)
    assert first["estimate"] == "loose"


def test_speedup_is_against_the_baseline():
    slow, quick = plugin("remote", ms=40), plugin("remote", ms=1)
    arguments = [*TINY, "--backend", f"{slow},{quick}", "--iterations=9", "--warmup=0"]
    first, second = bench(*arguments).rows
    assert first["speedup"] == "1" and float(second["speedup"]) > 2
    assert (first["rank"], second["rank"]) == ("2", "1")
    first, second = bench(*arguments, "--baseline", quick).rows
    assert float(first["speedup"]) < 0.5 and second["speedup"] == "1"


def test_rows_that_cannot_be_told_apart_tie():
    table = run_bench(*TINY, "--backend", "reference,reference", "--iterations", 1).stdout
    assert "a tie between reference and reference" in table


def test_copy_pct_is_against_a_copy_on_the_same_device():
    # By the pretend device's clock every filter takes as long as its copy.
    row = bench("--filter=blur", "--size=8x8", "--backend", plugin("remote", ms=3), *QUICK).row
    assert row["copy_pct"] == "100"


def test_rows_that_slow_a_device_do_not_lower_its_ceiling():
    # The pretend device takes twice as long on rows that are not whole words.
    assert remote(*QUICK, "--row-padding", 1).row["copy_pct"] == "50"


def test_streams_overlap():
    row = remote(*QUICK, "--streams", 8, ms=10, transfer_ms=10).row
    assert row["streams"] == "8"
    assert float(row["frames_per_s"]) > 2 * 1e9 / float(row["total_ns"])


def test_a_backend_without_concurrent_jobs_says_that_it_ran_one_stream():
    arguments = ["--filter=copy", "--size=1x1", "--streams=3", "--backend", plugin("empty")]
    assert bench(*arguments, *QUICK).row["streams"] == "1"


def test_one_thread_holds_in_every_backend():
    backends = ",".join(filter(built, ["reference", "cpu", "opencl", "halide-cpu", "opencv"]))
    run = bench("--filter=sobel", "--backend", backends, "--device=cpu", "--threads=1", *QUICK)
    run.assert_all_ok()
    assert {row["threads"] for row in run.rows} == {"1"}


def test_tuning_keeps_the_fastest_right_candidate_for_that_device_and_source(tmp_path):
    def config(*arguments, **settings):
        return remote(*QUICK, *arguments, env={"XDG_CACHE_HOME": tmp_path}, **settings).row[
            "config"
        ]

    assert config() == "untuned"
    assert config("--tune") == "right"
    assert config() == "right"
    assert config(source="edited") == config(name="Other") == "untuned"

    (entry,) = (tmp_path / "filterbench" / "tuning").iterdir()
    entry.write_bytes(b"ri\xff\0")
    assert config() == "untuned"
    assert config("--tune") == entry.read_text() == "right"


def workers_started(tmp_path, *arguments, **settings):
    log = tmp_path / "workers"
    case = ("--filter", "erode", "--size", "16x16", "--budget", 4)
    backend = plugin("faulty", **settings)
    run = bench(*case, "--backend", backend, *arguments, env={"FAULTY_LOG": log})
    return len(log.read_text()), run.row


def test_rounds_are_spread_over_several_processes(tmp_path):
    started, row = workers_started(tmp_path)
    assert row["status"] == "ok" and started > 1


def test_counted_iterations_stay_in_one_process(tmp_path):
    started, row = workers_started(tmp_path, "--iterations", 30)
    assert (started, row["status"]) == (1, "ok")


def test_a_file_that_changed_during_the_run_is_not_read_again(tmp_path):
    started, row = workers_started(tmp_path, source=tmp_path / "workers")
    assert (started, row["status"]) == (1, "ok")


def test_a_worker_is_verified_before_it_is_replaced(tmp_path):
    started, row = workers_started(tmp_path, fault="later")
    assert (started, row["status"]) == (1, "mismatch")
    assert "wrong after the timed runs" in row["detail"]
