"""The command line. Drawing modules load on demand, so `compare` and `json` need no packages."""

import argparse
import math
import os
import signal
import sys
from pathlib import Path

from . import compare, compare_output, google_json
from .csvfile import InputError
from .results import Results, load, load_rows
from .wording import counted

EXIT_BAD_INPUT = 2
EXIT_REGRESSION = 3
EXIT_INTERRUPTED = 130
DEBIAN_PACKAGES = "python3-matplotlib python3-jinja2"


def write_output(text: str, path: Path | None, inputs: list[Path]) -> None:
    data = text.encode(errors="replace")
    if path is None or str(path) == "-":
        with open(sys.stdout.fileno(), "wb", closefd=False) as stream:
            stream.write(data)
        return
    if path.suffix.lower() == ".csv" or (
        path.is_file() and any(given.exists() and path.samefile(given) for given in inputs)
    ):
        raise InputError(f"{path}: a report would replace results; give -o another name")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)


def load_for_drawing(options: argparse.Namespace) -> Results:
    paths = options.csv + options.samples
    results = load(paths)
    if not (results.rows or results.samples):
        raise InputError(f"{', '.join(map(str, paths))}: no rows")
    return results


def run_plot(options: argparse.Namespace) -> int:
    results = load_for_drawing(options)
    from . import plots

    types = options.type or ["png", "svg"]
    for path in plots.write_files(results, options.output, options.prefix, types):
        print(path)
    return 0


def run_html(options: argparse.Namespace) -> int:
    results = load_for_drawing(options)
    from . import page

    write_output(page.render(results, options.title), options.output, options.csv + options.samples)
    return 0


def run_compare(options: argparse.Namespace) -> int:
    rule = options.threshold, options.relative_to
    changes = compare.compare(load_rows([options.old]), load_rows([options.new]), *rule)
    render = compare_output.as_markdown if options.format == "markdown" else compare_output.as_text
    write_output(render(changes, *rule), options.output, [options.old, options.new])
    if any(change.is_regression for change in changes):
        return EXIT_REGRESSION
    escaped = sum(change.escaped for change in changes)
    if escaped and (options.strict or not compare.any_time_compared(changes)):
        raise InputError(f"{counted(escaped, 'time')} of {options.old} went uncompared")
    return 0


def run_json(options: argparse.Namespace) -> int:
    write_output(google_json.to_json(load_rows(options.csv)), options.output, options.csv)
    return 0


def percentage(text: str) -> float:
    value = float(text.removesuffix("%"))
    if not 0 <= value < math.inf:
        raise ValueError(text)
    return value


def make_parser(version: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="bench-report",
        description="Reports from the CSV files that bench writes, from any number of machines.",
        epilog="Exit status: 0 done, 2 bad usage or input, 3 compare found a regression.",
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {version}")
    commands = parser.add_subparsers(required=True, metavar="{plot,html,compare,json}")

    def command(name: str, purpose: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=purpose, description=purpose)

    plot = command("plot", "draw every plot that the results allow")
    html = command("html", "write a report as one offline HTML file")
    gate = command("compare", "compare two results, and exit 3 on a regression")
    json = command("json", "convert results to Google Benchmark's JSON")
    plot.set_defaults(run=run_plot)
    html.set_defaults(run=run_html)
    gate.set_defaults(run=run_compare)
    json.set_defaults(run=run_json)

    for each in plot, html, json:
        each.add_argument("csv", metavar="CSV", nargs="+", type=Path, help="- is standard input")
    for each in plot, html:
        each.add_argument(
            "--samples",
            metavar="CSV",
            action="append",
            default=[],
            type=Path,
            help="a file from bench --samples; it may also stand among the others",
        )
    for each in html, gate, json:
        each.add_argument(
            "-o", "--output", metavar="FILE", type=Path, help="default: standard output"
        )
    plot.add_argument(
        "-o", "--output", metavar="DIR", type=Path, default=Path(), help="default: this directory"
    )
    plot.add_argument("--prefix", default="", metavar="TEXT", help="starts every file's name")
    plot.add_argument("--type", action="append", choices=["png", "svg"], help="default: both")
    html.add_argument("--title", default="filterbench report", help="the page's heading")
    gate.add_argument("old", metavar="OLD", type=Path, help="results before the change")
    gate.add_argument("new", metavar="NEW", type=Path, help="results after it")
    gate.add_argument(
        "--threshold",
        metavar="PCT",
        type=percentage,
        default=compare.DEFAULT_THRESHOLD_PCT,
        help="the change that matters, beyond the noise (default: %(default)g)",
    )
    gate.add_argument(
        "--relative-to",
        metavar="BACKEND",
        help="judge each time as a ratio to this backend's in the same run",
    )
    gate.add_argument(
        "--strict",
        action="store_true",
        help="exit 2 if any time in OLD cannot be compared: its row is gone or on another device",
    )
    gate.add_argument("--format", choices=["text", "markdown"], default="text")
    gate.add_argument(
        "--markdown", dest="format", action="store_const", const="markdown", help="the same"
    )
    return parser


def main(version: str) -> int:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    # numpy's pool of threads is never used here, and would spin while it starts.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    options = make_parser(version).parse_args()
    try:
        return int(options.run(options))
    except KeyboardInterrupt:
        return EXIT_INTERRUPTED
    except InputError as error:
        message = str(error)
    except OSError as error:
        message = f"{error.filename or 'output'}: {error.strerror or error}"
    except ModuleNotFoundError as error:
        message = f"{sys.executable} has no {error.name} (Debian: {DEBIAN_PACKAGES})"
    print(f"bench-report: {message}", file=sys.stderr)
    return EXIT_BAD_INPUT
