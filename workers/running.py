"""Runs a worker or the scheduler in this process."""

from pathlib import Path
from tempfile import TemporaryDirectory

from workers.app import app, load_tasks


def run_worker(concurrency: int) -> None:
    load_tasks()
    quiet = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    app.worker_main(["--quiet", "worker", "--pool=prefork", f"--concurrency={concurrency}", *quiet])


def run_beat() -> None:
    load_tasks()
    # Each periodic task finds what is due in Neo4j, so the scheduler needs no memory.
    with TemporaryDirectory() as folder:
        app.start(["--quiet", "beat", f"--schedule={Path(folder) / 'schedule'}"])
