"""The benchmarks still run. Those that need wrk, vegeta, OPA or a corpus are run only in part."""

import json
import lzma
import pkgutil
import subprocess
import sys
from contextlib import contextmanager, nullcontext

import psutil
import pytest
from click.testing import CliRunner

import loadtests
from loadtests import library, uploads
from loadtests.bad_cases import bad_cases
from loadtests.interfaces import take
from loadtests.interfaces.tour import Tour
from loadtests.laws import ScopedLaws
from loadtests.pages import pages
from loadtests.rig import Server, loaded
from loadtests.scale import Scale
from loadtests.table import table
from tests.support.client import ok
from tests.support.paths import CHECKOUT


def test_every_module_imports():
    modules = [each.name for each in pkgutil.walk_packages(loadtests.__path__, "loadtests.")]
    # In a process of its own, since Locust patches it, and must do so before the others load.
    modules.sort(key=lambda name: name != "loadtests.locustfile")
    subprocess.run([sys.executable, "-c", f"import {', '.join(modules)}"], cwd=CHECKOUT, check=True)


class SharedRig:
    """Lends the tests' own API processes, to save starting others."""

    def __init__(self, resident, seeking):
        self._resident, self._seeking = resident, seeking

    @contextmanager
    def api(self, resident_mb=None):
        client = self._seeking if resident_mb == 0 else self._resident
        yield Server(str(client.base_url), psutil.Process(), 0), client


@pytest.fixture
def rig(api, seeking_api):
    return SharedRig(api, seeking_api)


@pytest.mark.slow
def test_loading_and_bad_cases(rig):
    assert Scale(rig, rules=50, seconds=1).loading()
    assert bad_cases(rig, size=4)["corrections"]["seeks"]["p99_ms"] > 0


@pytest.mark.slow
def test_pages_and_their_row_of_the_table(api):
    results = pages(lambda: nullcontext(api), rules=20, pause=0)
    api.cookies.clear()
    printed = table({"pages": results, "commits": {"pages": "abc1234"}})
    assert f"{results['first_ms']['search']} ms, with 20 rules" in printed
    assert "At `abc1234`: pages." in printed


@pytest.mark.slow
@pytest.mark.usefixtures("worker")
def test_a_tour_of_every_feature(api):
    take(tour := Tour(api, 50, []))
    api.cookies.clear()
    assert {"approve the batch", "MCP verify_reply", "form /queue/batch"} <= tour.times.keys()


@pytest.mark.slow
@pytest.mark.usefixtures("worker")
def test_a_library_and_an_upload(api, tmp_path):
    (file := tmp_path / "rules.txt").write_bytes(uploads.generated())
    assert library.take_in(api, [[file]])["rules"] == 50
    arguments = [str(api.base_url), f"--token={api.token}", "--runs=1"]
    assert "generated.txt | 50" in CliRunner().invoke(uploads.main, arguments).output


@pytest.mark.slow
def test_the_real_mix_is_answered(api, tmp_path):
    articles = [
        {"document": f"第{law}号法", "article": article, "text": "电池起火应当赔偿。"}
        for law in range(30)
        for article in ("第十条之一", "第二条")
    ]
    lines = "\n".join(map(json.dumps, articles))
    (tmp_path / "zh-articles.jsonl.xz").write_bytes(lzma.compress(lines.encode()))
    (tmp_path / "zh-questions.jsonl").write_text(json.dumps({"query": "电池起火赔吗"}))
    laws = ScopedLaws(tmp_path)
    domain = loaded(api, "scoped_laws", laws.definition, laws.change_sets())
    for method, path, body in list(laws.memories())[:8]:
        domain.request(method, path, body).raise_for_status()
    answers = [ok(domain.post("/context", request)) for request in laws.requests(40)]
    assert all(answer["rules"] or answer["conditional"] for answer in answers)
    assert {answer["status"] for answer in answers} == {"rules_apply", "needs_facts"}
