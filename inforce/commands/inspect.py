import click


@click.command("inspect")
@click.argument("files", nargs=-1, required=True, type=click.Path(readable=False))
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON for each file.")
@click.option(
    "--published-on", metavar="DATE", help="The day of publication, if the text lacks it."
)
def command(files: tuple[str, ...], as_json: bool, published_on: str | None) -> None:
    """Show the articles, dates, territory and repeals of FILES.

    A file that can't be read is reported, and the exit status is then 1.
    """
    from inforce.inspection import report

    if not report(files, published_on, as_json=as_json):
        raise SystemExit(1)
