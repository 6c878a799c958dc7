import multiprocessing
import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from base.errors import Invalid
from graph.access import FIRST_ADMIN
from graph.store import documents, drafts
from graph.store.domains import read_head
from graph.store.stores import Stores
from ingestion.pipeline import isolation, job
from ingestion.pipeline.lease import MAX_ATTEMPTS, Lease, LeaseLost
from ingestion.pipeline.settings import PipelineSettings
from ingestion.pipeline.uploads import Uploads
from tests.support.client import ok
from tests.support.drafting import LONG, as_written, keys_in
from tests.support.faults.traffic import Numbered, undisturbed
from tests.support.model_server import Hang, ModelServer
from tests.support.processes import eventually, inforce_process, kill
from tests.support.uploading import finished, state, upload, version

END_THE_LEASES = "MATCH (d:Document {domain: $domain}) SET d.free = 0, d.due = 0"


@pytest.fixture
def agents_asking(api, domain):
    numbered = Numbered(api, domain.name)
    with undisturbed(numbered, numbered):
        yield


def drafts_of(domain):
    return [draft["id"] for draft in ok(domain.get("/drafts"))]


def test_a_task_delivered_many_times_makes_one_draft(domain, work):
    document = upload(domain, version(2020))
    with ThreadPoolExecutor() as pool:
        list(pool.map(work, [document] * 4))
    done = work(document)
    assert (drafts_of(domain), done["attempts"]) == ([done["draft_id"]], 1)


def test_a_worker_that_lost_its_lease_cannot_commit(database, domain, work):
    document = upload(domain, version(2020))
    stale = Lease.take(database, domain.name, document["id"], seconds=0)
    done = work(document)
    with pytest.raises(LeaseLost):
        stale.update(status="failed")
    assert (state(domain, document), done["status"]) == (done, "drafted")


def test_a_job_that_keeps_losing_its_worker_fails_and_can_be_retried(database, domain, work):
    document = upload(domain, version(2020))
    for _ in range(MAX_ATTEMPTS):
        assert Lease.take(database, domain.name, document["id"], seconds=0)
    assert "worker stopped" in work(document)["error"]
    assert work(ok(domain.post(f"/documents/{document['id']}/retry"), 202))["status"] == "drafted"


def hang(*_):
    time.sleep(600)


def hoard(*_):
    held = []
    while len(held) < 100:
        held.append(b"x" * (10 << 20))
        time.sleep(0.005)
    hang()


def crash(*_):
    os.kill(os.getpid(), signal.SIGKILL)


@pytest.mark.usefixtures("agents_asking")
@pytest.mark.parametrize(
    ("reader", "limit", "cause"),
    [
        (hang, {"read_seconds": 0.2}, "over 0.2 s"),
        (hoard, {"read_mb": 50}, "over 50 MB"),
        (crash, {}, "crashed its reader"),
    ],
)
def test_a_reader_is_held_to_its_limits(domain, work, monkeypatch, reader, limit, cause):
    with monkeypatch.context() as patch:
        patch.setattr(job, "take_in", reader)
        assert cause in work(upload(domain, version(2015)), **limit)["error"]
    assert work(upload(domain, version(2020)))["status"] == "drafted"


@pytest.mark.usefixtures("agents_asking")
@pytest.mark.parametrize(
    ("owner", "step"),
    [(job, "isolated"), (job, "draft_verbatim"), (job, "checked"), (drafts, "save")],
    ids=["reading", "drafting", "checking", "committing"],
)
@pytest.mark.slow
def test_a_worker_killed_at_any_stage_leaves_one_draft(graph_settings, domain, work, owner, step):
    document = upload(domain, version(2020))

    def doomed_worker():
        real = getattr(owner, step)
        setattr(owner, step, lambda *arguments: crash(real(*arguments)))
        settings = PipelineSettings(lease_seconds=0.1)
        job.process(Stores(graph_settings).home, domain.name, document["id"], settings)

    process = multiprocessing.get_context("fork").Process(target=doomed_worker)
    process.start()
    process.join()
    assert (process.exitcode, drafts_of(domain)) == (-signal.SIGKILL, [])
    draft_id = eventually(lambda: work(document)["draft_id"])
    assert drafts_of(domain) == [draft_id]


def test_a_reader_is_reused_unless_it_failed_or_was_killed(stores, domain, monkeypatch):
    def read(_, data, __):
        if not data:
            raise Invalid("empty")
        return os.getpid()

    def pid_for(data):
        return isolation.isolated(read, (None, data), compiled, 60, 500, lambda: None)

    compiled = read_head(stores.home, domain.name).domain
    monkeypatch.setattr(isolation, "_REUSED_WITHIN_SECONDS", 50)
    first = pid_for(b"one")
    assert pid_for(b"two") == first != os.getpid()
    with pytest.raises(Invalid, match="empty"):
        pid_for(b"")
    assert not psutil.pid_exists(first)
    os.kill(second := pid_for(b"three"), signal.SIGKILL)
    eventually(lambda: psutil.Process(second).status() == psutil.STATUS_ZOMBIE)
    assert pid_for(b"four") not in (first, second)


def test_cancelling_frees_the_worker_from_a_call_that_hangs(domain, model, work):
    model.script(Hang())
    document = upload(domain, version(2020))
    with ThreadPoolExecutor() as pool:
        running = pool.submit(work, document, lease_seconds=1)
        eventually(lambda: model.requests)
        ok(domain.post(f"/documents/{document['id']}/cancel"))
        done = running.result(timeout=60)
    assert (done["status"], done["error"], drafts_of(domain)) == (
        "failed",
        "cancelled by admin",
        [],
    )


@pytest.mark.slow
def test_the_sweep_resumes_a_killed_job_and_finds_one_whose_message_was_lost(
    environment, stores, domain
):
    unsent = Uploads(stores).upload(domain.name, "a.txt", version(2020).encode(), FIRST_ADMIN)
    killed = threading.Event()

    def respond(request):
        is_held = "41" in keys_in(request) and not killed.is_set()
        return Hang() if is_held else as_written(request)

    with ModelServer(respond) as model:
        variables = environment | model.environment
        with (
            inforce_process(variables, "worker", "--concurrency", "2") as worker,
            inforce_process(variables, "beat"),
        ):
            document = upload(domain, LONG)
            eventually(
                lambda: len(documents.replies(stores.home, domain.name, document["id"])) == 3
            )
            killed.set()
            kill(psutil.Process(worker.pid).children())
            # A lease short enough to wait for could also lapse on a worker that is only slow.
            stores.home.rows(END_THE_LEASES, domain=domain.name)
            done = [finished(domain, each) for each in (document, {"id": unsent.id})]
    assert sorted(drafts_of(domain)) == sorted(each["draft_id"] for each in done)
    asked = [keys_in(r)[0] for r in model.requests if "Claims Handling" in r.prompt]
    assert (asked.count("1"), asked.count("81"), done[0]["attempts"]) == (1, 1, 2)
    assert sum("Claims Handling" in each.prompt for each in model.readings) == 1


def test_a_sweep_leaves_a_job_that_fell_due_while_the_sweep_waited(stores, domain):
    id = Uploads(stores).upload(domain.name, "a.txt", version(2020).encode(), FIRST_ADMIN).id
    with stores.home.transaction() as transaction:
        document = documents.lock(transaction, domain.name, id).document
        documents.save(transaction, domain.name, document, held_for=-600)
        assert (domain.name, id) not in documents.overdue(transaction, seconds=1200)
        assert (domain.name, id) in documents.overdue(transaction, seconds=300)
