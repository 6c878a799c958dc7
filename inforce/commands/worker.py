import click


@click.command("worker")
@click.option(
    "--concurrency", default=4, envvar="INFORCE_WORKERS", show_default=True, type=click.IntRange(1)
)
def command(concurrency: int) -> None:
    """Run a Celery worker, which drafts uploads and does the periodic jobs."""
    from workers.running import run_worker

    run_worker(concurrency)
