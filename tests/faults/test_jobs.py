from contextlib import closing

import pytest
from celery import Celery
from redis import Redis

from tests.client import Client, ok
from tests.faults.crashing import crash
from tests.faults.traffic import a_code, undisturbed
from tests.model_server import Hang, Says, Status
from tests.pipeline.uploading import state, upload
from tests.processes import api_process, eventually


@pytest.fixture
def redis_url(up):
    return up.store_variables()["INFORCE_REDIS_URL"]


def test_a_worker_killed_in_mid_job_and_a_task_delivered_thrice(up, model, redis_url, near):
    asked = len(model.requests)
    model.script(Hang())
    with undisturbed(near), Celery(broker=redis_url, set_as_current=False) as sender:
        begun = upload(near, a_code())
        eventually(lambda: len(model.requests) > asked)
        with up.killed("worker"):
            waiting = upload(near, a_code())
            for document in (begun, waiting) * 2:
                sender.send_task("documents.process", ("near", document["id"]), ignore_result=True)
        near.assert_one_draft_each([begun, waiting])
    assert [state(near, each)["attempts"] for each in (begun, waiting)] == [2, 1]


def test_a_model_that_limits_hangs_and_drops_only_delays_jobs(model, near):
    troubles = [Status(429, retry_after=1), Hang(), Says("{}" * 50, fault="drops")]
    asked = len(model.requests)
    model.script(*troubles)
    with undisturbed(near):
        near.assert_one_draft_each([upload(near, a_code()) for _ in troubles])
    assert len(model.requests) - asked >= 2 * len(troubles)


def test_without_redis_uploads_are_kept_and_polling_spreads_approvals(up, redis_url, near):
    with api_process(up.store_variables()) as url, Client(url) as other, undisturbed(near):
        elsewhere = near.through(other)
        elsewhere.context()
        with up.killed("worker"):
            flushed = upload(near, a_code())
            with closing(Redis.from_url(redis_url)) as redis:
                assert redis.llen("celery")
                redis.flushall()
        with up.killed("redis"):
            unsent = upload(near, a_code())
            revision = near.advance()
            eventually(lambda: ok(elsewhere.post("/context", {}))["revision"] == revision)
        near.assert_one_draft_each([flushed, unsent])


def test_nothing_acknowledged_is_lost_when_everything_is_killed(up, near):
    """One round. `python -m loadtests.crashes` runs twenty, and times them."""
    crash(up, near, after_seconds=0.5)
