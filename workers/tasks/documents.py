"""Drafts uploads.

Messages are acknowledged on arrival, and a job is retried if its lease expires.
"""

import gc
import logging
import time
from contextlib import suppress
from datetime import datetime
from importlib import import_module

from celery.signals import worker_init, worker_ready

from base.errors import Invalid, Unavailable
from base.settings import from_environment
from graph.store import documents
from ingestion.pipeline import intake, job
from ingestion.pipeline.settings import PipelineSettings
from llm import configured_model
from workers.app import app, stores
from workers.queue import enqueue

_log = logging.getLogger(__name__)
_SETTINGS = from_environment(PipelineSettings)
_SWEEP_SECONDS = 3
_SWEEP_EXPIRES = 30
_YOUNG_OBJECTS = 100_000  # A job makes many objects, and few of those are in cycles.
# A job that is stopped at this limit resumes from its finished calls.
_LONGEST_ATTEMPT = 3600


@app.task(name="documents.process", time_limit=_LONGEST_ATTEMPT + int(_SETTINGS.read_seconds))
def process(domain: str, id: str) -> None:
    try:
        job.process(stores().of(domain), domain, id, _SETTINGS)
    except Unavailable as error:
        _log.warning("%s; %s in %s waits for the sweep", error, id, domain)


@app.task(name="documents.sweep", time_limit=60)
def sweep() -> None:
    """Sends again the jobs whose message was lost, whose worker died, or whose pause is over.

    The queue keeps its order, so a job that fell due after this sweep was sent may only be waiting
    its turn. That one is left to a later sweep.
    """
    waited = _seconds_in_queue(sweep.request.expires)
    for database in stores().all:
        with suppress(Unavailable):
            for domain, id in documents.overdue(database, waited):
                enqueue("documents.process", domain, id)


def _seconds_in_queue(expires: object) -> float:
    if not isinstance(expires, str):
        return 0
    return max(0, time.time() - datetime.fromisoformat(expires).timestamp() + _SWEEP_EXPIRES)


app.add_periodic_task(_SWEEP_SECONDS, sweep.s(), name="documents.sweep", expires=_SWEEP_EXPIRES)


@worker_init.connect
def _preload(**_: object) -> None:
    """Loads slow modules before the pool forks, so that its processes share them."""
    intake.preload()
    with suppress(Invalid):  # Each job reports a bad setting.
        if configured_model():
            import_module("llm.streaming")
    gc.freeze()
    gc.set_threshold(_YOUNG_OBJECTS)


@worker_ready.connect
def _resume(**_: object) -> None:
    enqueue("documents.sweep")
