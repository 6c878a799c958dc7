"""The benchmarks' two charts."""

from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from tests.support.generator import Record

_OURS, _PEERS = "#1f5fbf", "#9aa5b1"
_LOADS = {
    "no_writes_every_fact": "Every fact given",
    "no_writes": "A fifth lack a fact",
    "with_writes": "The same, with writes",
}


def draw(results: Record, folder: Path) -> None:
    if servers := results.get("throughput"):
        rates = {name: figures["a_second"] for name, figures in servers.items()}
        _bars(rates, "Requests a second on one core", "{:,.0f}", folder / "throughput.svg")
    if resident := results.get("resident"):
        tails = {label: resident[name]["p99_ms"] for name, label in _LOADS.items()}
        _bars(tails, "p99 in ms at 1,000 a second, no question", "{:g}", folder / "latency.svg")


def _bars(values: dict[str, float], title: str, style: str, path: Path) -> None:
    figure = Figure(figsize=(6.4, 1.9), layout="constrained")
    axes = figure.subplots()
    colours = [_PEERS if name in ("OPA", "Cypher route") else _OURS for name in values]
    axes.bar_label(
        axes.barh(list(values), list(values.values()), color=colours), fmt=style, padding=4
    )
    axes.set_title(title, loc="left")
    axes.set_xticks([])
    axes.margins(x=0.12)
    axes.invert_yaxis()
    axes.spines[["top", "right", "bottom"]].set_visible(False)
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "inforce"}):
        figure.savefig(path, metadata={"Date": None, "Creator": None})
