"""Times documents from upload to served, against a running InForce with the built-in drafter.

    INFORCE_ADMIN_TOKEN=… python -m loadtests.uploads http://127.0.0.1:8000 [FILE...]

A generated regulation of 50 articles is always timed. Each run makes a domain, which can't be
deleted, so point this at an instance that will be thrown away.
"""

import secrets
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

import click
import httpx2

_CONFIRM = ["effective_date", "scope", "conflicts"]
_POLL_SECONDS = 0.05

Call = Callable[..., Any]


def generated() -> bytes:
    clause = "保险人应当自收到申请之日起{}日内作出核定，并将核定结果书面通知被保险人或者受益人。"
    articles = [f"第{n}条 {clause.format(n) * 3}" for n in range(1, 50)]
    return "\n".join(["理赔服务办法", *articles, "第50条 本办法自2024年3月1日起施行。"]).encode()


def timed(call: Call, reviewer: str, name: str, data: bytes) -> tuple[int, float, float]:
    """The number of rules, and the seconds until the draft is read and until a rule is served."""
    domain = f"/v1/domains/uploads_{secrets.token_hex(4)}"
    call("PUT", domain, json={"timezone": "Asia/Shanghai", "language": "zh"})
    started = time.perf_counter()
    document = call("POST", f"{domain}/documents", files={"file": (name, data)})
    while document["status"] in ("queued", "processing"):
        time.sleep(_POLL_SECONDS)
        document = call("GET", f"{domain}/documents/{document['id']}")
    if document["status"] == "failed":
        raise click.ClickException(f"{name}: {document['error']}")
    draft = call("GET", f"{domain}/drafts/{document['draft_id']}")
    drafted = time.perf_counter() - started
    decision = {"digest": draft["digest"], "confirm": _CONFIRM}
    headers = {"Authorization": f"Bearer {reviewer}"}
    call("POST", f"{domain}/drafts/{draft['id']}/approve", json=decision, headers=headers)
    answer = call("POST", f"{domain}/context", json={"context_time": draft["effective_from"]})
    if not answer["rules"] and not answer["conditional"]:
        raise click.ClickException(f"{name}: nothing is served on its first day")
    return draft["rule_count"], drafted, time.perf_counter() - started


@click.command(help=__doc__)
@click.argument("url")
@click.argument("files", nargs=-1, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--token", envvar="INFORCE_ADMIN_TOKEN", required=True)
@click.option("--runs", default=5, show_default=True, type=click.IntRange(1))
def main(url: str, files: tuple[Path, ...], token: str, runs: int) -> None:
    headers = {"Authorization": f"Bearer {token}"}
    with httpx2.Client(base_url=url, headers=headers, timeout=300, trust_env=False) as client:

        def call(method: str, path: str, **options: Any) -> Any:
            response = client.request(method, path, **options)
            if response.is_error:
                raise click.ClickException(f"{method} {path}: {response.text}")
            return response.json()

        reviewer = call("POST", "/v1/keys", json={"name": "timing", "role": "reviewer"})["token"]
        click.echo("| Document | Rules | To draft: first, median | To served: first, median |")
        click.echo("|---|---|---|---|")
        for name, data in [
            ("generated.txt", generated()),
            *((f.name, f.read_bytes()) for f in files),
        ]:
            rules, *stages = zip(
                *(timed(call, reviewer, name, data) for _ in range(runs)), strict=True
            )
            cells = " | ".join(f"{each[0]:.2f} s, {median(each):.2f} s" for each in stages)
            click.echo(f"| {name} | {rules[0]:,} | {cells} |")


if __name__ == "__main__":
    main()
