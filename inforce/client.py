"""Provides the HTTP client and the output functions that commands share."""

import json
from collections.abc import Callable, Iterable, Sequence
from functools import cache, wraps
from itertools import zip_longest
from typing import Any

import click
import httpx2

from base.errors import Unauthenticated
from inforce_client import InForce
from inforce_client.calls import route as route

DEFAULT_URL = "http://127.0.0.1:8750"


class Client(InForce):
    def __init__(self, url: str | None = None, token: str | None = None) -> None:
        """With no address, talks to the `inforce up` that runs from the default data folder."""
        if url is None:
            from inforce.local.data import running_instance

            url, local_token = running_instance() or (DEFAULT_URL, None)
            token = token or local_token
        if not token:
            raise Unauthenticated("set INFORCE_TOKEN to a key, or start inforce up")
        super().__init__(url, token, timeout=httpx2.Timeout(600, connect=5))
        self.token = token

    def call(self, method: str, path: str, body: object = None, **options: Any) -> Any:
        response = self.send(method, path, body, **options)
        return response.json() if response.content else None


def connected(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command --url, and a `Client` as its first argument."""

    @click.option("--url", envvar="INFORCE_URL", help="The service. Its key is INFORCE_TOKEN.")
    @click.option("--token", envvar=["INFORCE_TOKEN", "INFORCE_ADMIN_TOKEN"], hidden=True)
    @wraps(command)
    def run(url: str | None, token: str | None, **arguments: object) -> None:
        with Client(url, token) as client:
            command(client, **arguments)

    return run


json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def echo_json(value: object) -> None:
    click.echo(json.dumps(value, ensure_ascii=False))


def printable(value: object) -> str:
    """Replaces control characters, so that uploaded text can't send commands to the terminal."""
    text = "" if value is None else str(value)
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c in "\n\u3000" else " " for c in text)


def echo_table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich.cells import cell_len
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    lines = [list(columns), *([printable(cell).replace("\n", " ") for cell in row] for row in rows)]
    widths = [max(map(cell_len, set(column))) + 2 for column in zip_longest(*lines, fillvalue="")]
    console = Console()
    if console.is_terminal and sum(widths) - 2 > console.width:
        headings = (Column(name, overflow="fold") for name in lines[0])
        table = Table(*headings, box=None, pad_edge=False)
        for line in lines[1:]:
            table.add_row(*map(Text, line))
        console.print(table)
    else:  # A `Table` takes a third of a millisecond over each row.
        padded = cache(lambda cell, width: cell + " " * (width - cell_len(cell)))
        click.echo("\n".join("".join(map(padded, line, widths)).rstrip() for line in lines))
