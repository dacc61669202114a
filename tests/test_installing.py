"""An installed copy, the packages, and the examples built against them outside the source tree."""

import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from harness import BUILD, QUICK, built, read_rows, run_bench

CACHE = BUILD / "CMakeCache.txt"
pytestmark = pytest.mark.skipif(
    not CACHE.exists() or "FB_LAUNCHER" in os.environ or "FB_SANITIZE:BOOL=ON" in CACHE.read_text(),
    reason="needs a plain native build tree",
)
needs_opencl = pytest.mark.skipif(not built("opencl"), reason="built without OpenCL")
SMALL = ("--size", "67x31", "--format", "gray8,rgba8", *QUICK)


def output_of(*command, env=None, **options):
    process = subprocess.run(
        command,
        env=os.environ | (env or {}),
        capture_output=True,
        text=True,
        check=False,
        **options,
    )
    assert process.returncode == 0, process.stdout + process.stderr
    return process.stdout


def statuses(prefix, *arguments, **options):
    csv = output_of(prefix / "bin/bench", *arguments, "--csv", "-", **options)
    return {row["backend"]: row["status"] for row in read_rows(csv)}


def assert_all_run(prefix, filter_name, backends, **options):
    arguments = ("--filter", filter_name, "--backend", ",".join(backends), *SMALL)
    assert statuses(prefix, *arguments, **options) == dict.fromkeys(backends, "ok")


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """Installed in one place and moved to another."""
    first = tmp_path_factory.mktemp("installed")
    output_of("cmake", "--install", BUILD, "--prefix", first)
    return first.rename(first.with_name("a new home"))


@pytest.fixture
def examples(prefix, tmp_path):
    return shutil.copytree(prefix / "share/doc/filterbench/examples", tmp_path / "my examples")


def compile_with_pkg_config(prefix, examples, name):
    search = {"PKG_CONFIG_PATH": str(prefix / "share/pkgconfig")}
    flags = shlex.split(output_of("pkg-config", "--cflags", "filterbench", env=search))
    strict = ("-std=c99", "-Wall", "-Wextra", "-Werror")
    output_of(
        "cc", "-shared", "-fPIC", *strict, *flags, f"{name}.c", "-o", f"{name}.so", cwd=examples
    )


def test_the_backend_example_builds_with_pkg_config(prefix, examples):
    compile_with_pkg_config(prefix, examples, "running_sum")
    assert_all_run(prefix, "blur:radius=7", ["reference", "./running_sum.so"], cwd=examples)


def test_the_filter_example_builds_with_cmake(prefix, examples):
    output_of("cmake", "-S", ".", "-B", "out", f"-DCMAKE_PREFIX_PATH={prefix}", cwd=examples)
    output_of("cmake", "--build", "out", cwd=examples)
    assert_all_run(prefix, "threshold:level=99", ["reference", "out/threshold.so"], cwd=examples)
    listing = output_of(
        prefix / "bin/bench", "--list", "--backend", "out/threshold.so", cwd=examples
    )
    assert "level=128" in listing


@needs_opencl
def test_the_kernel_example_runs(prefix, examples):
    assert_all_run(prefix, "erode:radius=2", ["opencl:kernel=erode.cl"], cwd=examples)


@needs_opencl
def test_a_kernel_can_implement_a_plugins_filter(prefix, examples):
    compile_with_pkg_config(prefix, examples, "threshold")
    kernel = (examples / "erode.cl").read_text().replace("RADIUS", "0")
    (examples / "mine.cl").write_text(kernel.replace("] = least;", "] = least >= LEVEL ? 255 : 0;"))
    assert_all_run(prefix, "threshold", ["./threshold.so", "opencl:kernel=mine.cl"], cwd=examples)


def test_the_installed_report_program_starts(prefix):
    assert "plot" in output_of(prefix / "bin/bench-report", "--help")


def options_in(text):
    return set(re.findall(r"--[a-z][a-z-]*", text))


def test_the_man_page_has_every_option(prefix):
    page = (prefix / "share/man/man1/bench.1").read_text().replace("\\-", "-")
    assert options_in(page) == options_in(run_bench("--help").stdout)


@pytest.mark.parametrize(
    ("option", "typed", "offered"),
    [
        ("bench", "--it", ["--iterations"]),
        ("--filter", "copy,s", ["copy,sobel", "copy,sharpen"]),
        ("--backend", "halide", ["halide-cpu", "halide-gpu"]),
        ("--format", "rgb", ["rgb8", "rgba8"]),
        ("--size", "", ["vga", "720p", "1080p", "4k", "8k"]),
        ("--input", "", []),
    ],
)
def test_bash_completes(prefix, option, typed, offered):
    script = 'source "$0"; _bench "$@"; echo "${COMPREPLY[@]}"'
    completion = prefix / "share/bash-completion/completions/bench"
    arguments = (completion, prefix / "bin/bench", typed, option)
    assert output_of("bash", "-c", script, *arguments).split() == offered


# ---- Packages ----


def package(generator, folder, pattern):
    output_of("cpack", "-G", generator, "--config", BUILD / "CPackConfig.cmake", "-B", folder)
    (path,) = folder.glob(pattern)
    return path


def assert_runs_as_the_build_does(prefix, folder):
    case = ("--filter", "sobel", "--size", "67x31", "--verify-only")
    assert statuses(prefix, *case) == statuses(BUILD, *case)
    if built("raster"):
        case = ("--filter", "copy", "--backend", "reference", "--verify-only")
        statuses(prefix, *case, "--size", "9x7", "--save", folder / "saved")
        (picture,) = folder.glob("saved/*input.png")
        assert statuses(prefix, *case, "--input", picture) == {"reference": "ok"}


def search_path(binary):
    (path,) = re.findall(r"Library r(?:un)?path: \[(.*)\]", output_of("readelf", "-d", binary))
    return path.split(":")


def binaries(prefix):
    return [prefix / "bin/bench", *prefix.glob("lib/filterbench/*.so")]


def test_libraries_are_never_sought_in_the_working_directory_or_the_build_tree(prefix):
    for binary in binaries(BUILD) + binaries(prefix):
        for folder in search_path(binary):
            assert folder.startswith(("$ORIGIN/", "/")), binary
            assert not Path(folder).is_relative_to(BUILD), binary


def test_the_archive_carries_what_a_server_lacks(tmp_path):
    archive = package("TGZ", tmp_path, "*.tar.gz")
    shutil.unpack_archive(archive, tmp_path / "un packed")
    (prefix,) = (tmp_path / "un packed").iterdir()
    assert_runs_as_the_build_does(prefix, tmp_path)
    assert not list(prefix.rglob("libOpenCL*"))

    # A plugin finds bench's libraries loaded already. They are all that an OpenCL driver can meet.
    bundle = prefix / "lib/filterbench/bundled"
    of_bench = {path.name for path in (bundle / "bench").iterdir()}
    assert "libglib-2.0.so.0" in of_bench
    assert not any((bundle / name).exists() for name in ("opencl", "tidsp", "halide-gpu"))
    if shutil.which("dpkg-query"):
        # A cross compiler's package has a file of the same name.
        assert (bundle / "licences/libgomp1").exists() == any(bundle.glob("*/libgomp.*"))
    hosts_own = r"lib(c|m|mvec|dl|rt|pthread|gcc_s|stdc\+\+|OpenCL|cudart|npp.*)\.so.*"
    for binary in binaries(prefix):
        for name, path in re.findall(r"(\S+) => (.+) \(", output_of("ldd", binary)):
            if binary.name == "bench" or name not in of_bench:
                assert Path(path).is_relative_to(prefix) != bool(re.fullmatch(hosts_own, name)), (
                    path
                )


@pytest.mark.skipif(not shutil.which("dpkg-shlibdeps"), reason="needs Debian's packaging tools")
def test_the_deb_names_its_libraries_and_bundles_none(tmp_path):
    deb = package("DEB", tmp_path, "*.deb")
    assert "libglib2.0" in output_of("dpkg-deb", "--field", deb, "Depends")
    output_of("dpkg-deb", "--extract", deb, tmp_path / "root")
    assert not list((tmp_path / "root").rglob("lib*.so*"))
    assert_runs_as_the_build_does(tmp_path / "root/usr", tmp_path)
