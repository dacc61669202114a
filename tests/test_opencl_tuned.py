"""The tuned OpenCL kernels at the seams of their strips, as a GPU gets them, and under --tune.

test_property.py covers every filter at random; these are the cases that chance would seldom find.
"""

import pytest

from harness import QUICK, bench, plugin
from opencl_harness import config_of, layered, needs_opencl

pytestmark = needs_opencl

CHECK = ("--verify-only", "--timeout", 120, "--pattern", "photo")
PACKED = ["--row-padding", 0]


def sizes(widths, heights):
    return ",".join(f"{width}x{height}" for width in widths for height in heights)


def on_a_gpu(*arguments, env=None):
    """PoCL posing as a GPU gets the unrolled kernels, which are built for the image's width."""
    run = layered(*arguments, env={"POCL_DEVICES": "pthread pthread", **(env or {})}, gpu_last=1)
    assert {row["device_type"] for row in run.rows} == {"gpu"}
    return run


@pytest.mark.parametrize(
    ("spec", "pixel_format", "padding"),
    [
        ("blur:radius=2", "gray8", []),
        ("blur:radius=7", "rgb8", []),  # the halo is longer than a span, and pixels straddle words
        ("erode:radius=15", "gray8", PACKED),
        ("bilateral", "rgb8", PACKED),
        ("edges", "rgb8", []),
    ],
)
def test_a_row_may_end_anywhere_in_a_gpu_span(spec, pixel_format, padding):
    bench(
        *(*CHECK, "--backend", "opencl:shape=gpu", "--filter", spec, "--format", pixel_format),
        *("--size", sizes(range(1, 37), [5]), *padding),
    ).assert_all_ok()


@pytest.mark.parametrize(("shape", "width"), [("gpu", 16), ("cpu", 64)])
def test_each_stage_of_edges_keeps_its_border_at_the_seams(shape, width):
    bench(
        *(*CHECK, "--backend", f"opencl:shape={shape}:pixels={width}x12", "--filter", "edges"),
        *("--size", sizes(range(2 * width - 2, 2 * width + 4), [1, 2, 11, 12, 13, 14, 15, 16, 17])),
    ).assert_all_ok()


@pytest.mark.parametrize("radius", [3, 4, 5, 13, 14])
def test_the_levels_of_a_tall_window_share_one_ring(radius):
    bench(
        *(*CHECK, "--backend", "opencl:shape=cpu", "--filter", f"dilate:radius={radius}"),
        *("--size", "2x70"),  # so narrow that a window's maximum is seldom 255
    ).assert_all_ok()


@pytest.mark.parametrize(
    ("spec", "pixel_format", "size", "padding"),
    [
        ("erode", "gray8", "47x70,48x70", []),  # stores of 8, 4, 2 and 1 bytes; whole spans
        ("gaussian", "rgb8", "43x9", []),
        ("blur:radius=4", "rgba8", "9x90", []),
        ("median", "gray8", "33x9", []),
        ("bilateral:radius=1", "rgb8", "9x9", []),
        ("edges", "gray8", "33x40", []),
        ("gradient", "f32", "9x5x11", []),
        ("sobel", "rgba8", "33x9,36x9", PACKED),  # loads of 4 and 16 bytes, stores of 1 and 4
        ("edges", "rgba8", "35x20", PACKED),
        ("copy", "gray8", "33x9", PACKED),
        ("gaussian", "rgb8", "43x9", PACKED),
    ],
)
def test_the_unrolled_kernels_are_right(spec, pixel_format, size, padding):
    on_a_gpu(
        *(*CHECK, "--filter", spec, "--format", pixel_format, "--size", size),
        *("--backend", "opencl", *padding),
    ).assert_all_ok()


@pytest.mark.parametrize("pixel_format", ["gray8", "rgba8"])
def test_a_sliding_sum_is_right_at_the_widest_window(pixel_format):
    bench(
        *("--verify-only", "--timeout", 120, "--backend", "opencl:shape=gpu"),
        *("--filter", "blur:radius=15", "--format", pixel_format, "--size", "75x40"),
        *("--pattern", "white,checker"),
    ).assert_all_ok()


@pytest.mark.parametrize(
    ("shape", "spec", "pixel_format", "size"),
    [
        ("gpu", "sharpen", "rgb8", "70x30"),
        ("gpu", "erode:radius=4", "gray8", "70x140"),
        ("gpu", "gradient", "f32", "21x5x14"),
        ("cpu", "sharpen", "rgb8", "1400x140"),
    ],
)
def test_every_candidate_is_right_and_the_winner_is_kept(shape, spec, pixel_format, size, tmp_path):
    case = ("--backend", f"opencl:shape={shape}", "--filter", spec, "--format", pixel_format)
    case += ("--size", size, "--timeout", 120, *QUICK)
    tuned = layered(*case, "--tune", env={"XDG_CACHE_HOME": tmp_path})
    tuned.assert_all_ok()
    assert "rejected" not in tuned.stderr
    assert tuned.log.count("program") >= 5

    assert bench(*case, env={"XDG_CACHE_HOME": tmp_path}).row["config"] == tuned.row["config"]


def test_a_launch_that_is_asked_for_is_right_and_shown():
    backend = "opencl:shape=gpu:pixels=8x3:local=2x2"
    run = bench(*CHECK, "--backend", backend, "--filter", "sharpen", "--size", "64x10")
    run.assert_all_ok()
    assert {"pixels": "8x3", "local": "2x2"}.items() <= config_of(run.row).items()


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ("shape=gpu:pixels=6x4", "a multiple of 4, up to 32"),
        ("shape=gpu:pixels=36x4", "a multiple of 4, up to 32"),
        ("shape=cpu:pixels=16x4", "a multiple of 64"),
        ("pixels=64x1x4", "Wx1xD for a volume"),
    ],
)
def test_pixels_that_a_kernel_cannot_do_are_refused(options, complaint):
    run = bench(*CHECK, "--backend", f"opencl:{options}", "--filter", "sharpen", "--size", "8x8")
    assert run.row["status"] == "unsupported"
    assert complaint in run.row["detail"]


@pytest.mark.parametrize(("name", "is_reached"), [("Test GPU 4090", True), ("Another GPU", False)])
def test_a_gpu_s_ceiling_is_this_backend_s_copy_wherever_it_reaches(name, is_reached):
    peer = plugin("remote", gpu=1, name=name)
    run = on_a_gpu("--backend", peer, "--filter", "blur", "--size", "64x64", *QUICK)
    assert ("program" in run.log) == is_reached
    # By the pretend device's clock every filter takes as long as its own copy.
    assert (float(run.row["copy_pct"]) != 100) == is_reached
