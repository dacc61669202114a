"""Runs the built programs as a user would. FB_BUILD names the build or installation to test."""

import csv
import io
import os
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("FB_BUILD", ROOT / "build")).resolve()
# FB_LAUNCHER puts a program such as qemu-arm in front of bench.
BENCH = [*shlex.split(os.environ.get("FB_LAUNCHER", "")), str(BUILD / "bin" / "bench")]
# Up to gcc 13, LeakSanitizer can misread a loaded library's thread-local storage, and crash.
os.environ.setdefault(
    "LSAN_OPTIONS",
    f"suppressions='{ROOT}/tests/opencl/leaks.supp':print_suppressions=0:intercept_tls_get_addr=0",
)
QUICK = ("--iterations", "3", "--warmup", "0")


@dataclass
class Run:
    status: int
    rows: list
    stderr: str

    @property
    def row(self):
        assert len(self.rows) == 1, self.stderr
        return self.rows[0]

    def assert_all_ok(self):
        wrong = [
            [row[key] for key in "backend filter params width height format status detail".split()]
            for row in self.rows
            if row["status"] != "ok"
        ]
        assert not wrong, wrong[:10]
        assert self.rows and self.status == 0, self.stderr


def read_rows(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


def run_bench(*arguments, env=None, **options):
    """The finished process, with its output as text. `env` adds to the environment."""
    return subprocess.run(
        [*BENCH, *map(str, arguments)],
        env={**os.environ, **{key: str(value) for key, value in (env or {}).items()}},
        capture_output=True,
        text=True,
        timeout=600,
        check=False,
        **options,
    )


def bench(*arguments, **options):
    """Runs bench and reads its CSV from standard output."""
    process = run_bench(*arguments, "--csv", "-", **options)
    return Run(process.returncode, read_rows(process.stdout), process.stderr)


def built(backend):
    """Whether the build has the plugin of a spec such as `cpu:isa=avx2`."""
    return (BUILD / "lib" / "filterbench" / f"{backend.split(':')[0]}.so").exists()


def plugin(name, /, **settings):
    """The spec of one of tests/plugins."""
    path = BUILD / "tests" / "plugins" / f"{name}.so"
    return ":".join([str(path), *(f"{key}={value}" for key, value in settings.items())])
