"""Progress and notices go to standard error; standard output is kept for results."""

from contextlib import suppress

import click


def say(message: str) -> None:
    # A closed terminal must not keep the children from being restarted or stopped.
    with suppress(OSError):
        click.echo(message, err=True)
