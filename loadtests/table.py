"""Prints the main figures of a run of `python -m loadtests` as one table, with their commits."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import click

from tests.support.generator import Record


class Row(NamedTuple):
    work: str
    benchmark: str
    figure: Callable[[Record], str]
    aim: str


def _beside(peer: str) -> Callable[[Record], str]:
    def figure(results: Record) -> str:
        ours, theirs = results["InForce"], results[peer]
        return (
            f"{ours['a_second'] / theirs['a_second']:.2f} times: {ours['a_second']:,} against"
            f" {theirs['a_second']:,}, at {ours['cpu_us']} and {theirs['cpu_us']} µs of CPU each"
        )

    return figure


def _p99(results: Record) -> str:
    errors = f", and {results['errors']:,} errors" if results["errors"] else ""
    return f"{results['p99_ms']:g} ms{errors}"


def _warm(results: Record) -> str:
    first, cold = results["first"]["warm_s"], results["no_snapshot"]["warm_s"]
    return f"{first} s, or {cold} s with no snapshot yet"


def _memory(results: Record) -> str:
    first = max(results[name]["memory_mb"] for name in ("no_snapshot", "first"))
    return f"{first:,} MiB and {results['further']['private_mb']:,} MiB"


def _firsts(results: Record) -> str:
    first = results["first_ms"]
    page = max(first["sign-in"], first["queue"])
    return f"{page} ms and {first['search']} ms, with {results['rules']:,} rules"


def _library(results: Record) -> str:
    sides = (
        f"{name}: {side['seconds']:.0f} s,"
        f" {side.get('approved', 0)} of {side['documents']} approved"
        for name, side in results.items()
    )
    return "; ".join(sides) + ("" if len(results) > 1 else "; no `--baseline` was given")


def _exceptions(results: Record) -> str:
    sizes = max(results.values(), key=lambda sizes: sizes["32"]["bytes"])
    return "; ".join(
        f"after {count}: {size['footprints']:,} footprints in {size['bytes'] / 1e6:.2f} MB"
        for count, size in sizes.items()
    )


ROWS = (
    Row("Real questions a second on one core, to Tantivy's", "questions", _beside("Tantivy"), "2"),
    Row("The same, to plain ASGI's", "questions", _beside("InForce on plain ASGI"), "1.1"),
    Row(
        "Requests with no question a second on one core, to OPA's",
        "throughput",
        _beside("OPA"),
        "4",
    ),
    Row("p99 of the real mix at 1,000 a second", "mix", lambda r: _p99(r["1000"]), "25 ms"),
    Row(
        "The same, with neither a user nor a reference",
        "mix",
        lambda r: _p99(r["1000"]["neither"]),
        "10 ms",
    ),
    Row(
        "p99 while a 5,000-rule draft is checked and approved",
        "resident",
        lambda r: _p99(r["bulk_approval"]),
        "25 ms",
    ),
    Row("From a process's start to warm, with no question", "starting", _warm, "10 s"),
    Row("Memory of the first process, and of a further one", "starting", _memory, "0.7 and 0.2 GB"),
    Row(
        "A request that lacks a fact, through Neo4j alone",
        "seeking",
        lambda r: "p50 of {p50_ms:g} ms, and p99 of {p99_ms:g} ms".format(**r["lacking_a_fact"]),
        "50 ms",
    ),
    Row("The first page and the first search after a start", "pages", _firsts, "300 ms"),
    Row(
        "32 one-city exceptions to a 300-rule law",
        "exceptions",
        _exceptions,
        "in proportion to the exceptions",
    ),
    Row("Real documents from upload to approved", "library", _library, "the baseline's"),
)


def table(results: Record) -> str:
    lines = ["| Work | Benchmark | Measured | Aim |", "|---|---|---|---|"]
    for work, benchmark, figure, aim in ROWS:
        measured = figure(results[benchmark]) if benchmark in results else "not run"
        lines.append(f"| {work} | `{benchmark}` | {measured} | {aim} |")
    by_commit: dict[str, list[str]] = {}
    for benchmark, commit in results["commits"].items():
        by_commit.setdefault(commit, []).append(benchmark)
    commits = [f"At `{commit}`: {', '.join(names)}." for commit, names in by_commit.items()]
    return "\n".join([*lines, "", *commits])


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(data: Path) -> None:
    click.echo(table(json.loads((data / "reports" / "results.json").read_text())))


if __name__ == "__main__":
    main()
