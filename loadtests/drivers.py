"""wrk for throughput, vegeta for latency at a fixed rate, and Locust for a report of agents."""

import csv
import json
import re
import subprocess
import sys
import time
from base64 import b64encode
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple, TypeVar

import numpy as np

from loadtests.rig import program
from tests.support.generator import Record, encoded

T = TypeVar("T")

_STARTING_SECONDS = 3
_WRK_SCRIPT = """
local requests, next = {}, 0
function init(args)
  local headers = {["Content-Type"] = "application/json", Authorization = "Bearer " .. args[2]}
  for body in io.lines(args[1]) do
    requests[#requests + 1] = wrk.format("POST", nil, headers, body)
  end
end
function request()
  next = next % #requests + 1
  return requests[next]
end
"""


class Load(NamedTuple):
    url: str
    token: str
    requests: Sequence[Record]

    @property
    def headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}

    def written(self, folder: str) -> Path:
        path = Path(folder) / "requests.jsonl"
        path.write_bytes(b"\n".join(map(encoded, self.requests)))
        return path


def wrk(load: Load, seconds: int, core: int, connections: int = 32) -> Record:
    with TemporaryDirectory() as folder:
        (script := Path(folder) / "requests.lua").write_text(_WRK_SCRIPT)
        command = ["taskset", "--cpu-list", str(core), program("wrk"), "--threads=1"]
        command += [f"--connections={connections}", f"--duration={seconds}s", "--timeout=30s"]
        command += [f"--script={script}", load.url, "--", str(load.written(folder)), load.token]
        report = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    refused = re.findall(r"Non-2xx or 3xx responses: (\d+)", report)
    return {
        "a_second": round(float(re.findall(r"Requests/sec:\s+([\d.]+)", report)[0])),
        "requests": int(re.findall(r"(\d+) requests in", report)[0]),
        "refused": sum(map(int, refused)),
    }


def vegeta(
    load: Load, seconds: int, rate: int = 1000, kind: Callable[[Record], str] | None = None
) -> Record:
    """At a `rate` of 0, each request is sent when the last has been answered.

    Given a function that names the `kind` of a request, it also reports on each kind apart.
    """
    sent, by_kind = _attack(load, seconds, rate, kind), defaultdict(list)
    for result in sent if kind else ():
        by_kind[result["url"].partition("#")[2]].append(result)
    return _report(sent, seconds) | {name: _report(of, seconds) for name, of in by_kind.items()}


def during(work: Callable[[], object], load: Load, seconds: int) -> Record:
    """Does the work under 1,000 requests a second, and reports on those sent while it lasted."""
    with ThreadPoolExecutor(1) as thread:
        attack = thread.submit(_attack, load, seconds, 1000, None)
        time.sleep(_STARTING_SECONDS)
        began = datetime.now(UTC)
        work()
        ended = datetime.now(UTC)
    sent = [(datetime.fromisoformat(each["timestamp"]), each) for each in attack.result()]
    if not min(at for at, _ in sent) < began < ended < max(at for at, _ in sent):
        raise AssertionError(f"the work did not fall within the {seconds} s of load")
    lasted = (ended - began).total_seconds()
    within = [result for at, result in sent if began <= at <= ended]
    return _report(within, lasted) | {"seconds": round(lasted, 1)}


def _attack(
    load: Load, seconds: int, rate: int, kind: Callable[[Record], str] | None
) -> list[Record]:
    headers = {name: [value] for name, value in load.headers.items()}
    with TemporaryDirectory() as folder:
        targets, results = Path(folder) / "targets", Path(folder) / "results"
        with targets.open("w") as file:
            for request in load.requests:
                # A URL's fragment is never sent, but vegeta records it with the result.
                url = f"{load.url}#{kind(request)}" if kind else load.url
                body = b64encode(encoded(request)).decode()
                target = {"method": "POST", "url": url, "header": headers, "body": body}
                print(json.dumps(target), file=file)
        attack = [f"-rate={rate}", f"-duration={seconds}s", "-format=json", "-max-body=0"]
        attack += [f"-targets={targets}", f"-output={results}"]
        attack += [] if rate else ["-workers=1", "-max-workers=1"]
        subprocess.run([program("vegeta"), "attack", *attack], check=True)
        lines = subprocess.check_output([program("vegeta"), "encode", "-to=json", str(results)])
    return [*map(json.loads, lines.splitlines())]


def _report(results: list[Record], seconds: float) -> Record:
    times = [result["latency"] / 1e6 for result in results]
    return _centiles(times) | {
        "max_ms": round(max(times), 1),
        "a_second": round(len(results) / seconds),
        "errors": sum(result["code"] != 200 for result in results),
    }


def _centiles(milliseconds: list[float]) -> Record:
    p50, p99 = np.percentile(milliseconds, (50, 99))
    return {"p50_ms": round(float(p50), 2), "p99_ms": round(float(p99), 2)}


def locust(load: Load, seconds: int, reports: Path, rate: int = 1000) -> Record:
    """In a process of its own, since importing Locust patches a process with gevent."""
    with TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "locust", "--headless", "--only-summary", "--reset-stats"]
        command += ["--locustfile", str(Path(__file__).with_name("locustfile.py"))]
        command += [f"--users={rate // 10}", f"--spawn-rate={rate}", f"--run-time={seconds}"]
        command += [f"--host={load.url}", f"--requests-file={load.written(folder)}"]
        command += [f"--key={load.token}", f"--html={reports / 'locust.html'}"]
        subprocess.run([*command, f"--csv={folder}/locust"], capture_output=True, check=False)
        table = (Path(folder) / "locust_stats.csv").read_text()
    (reports / "locust.csv").write_text(table)
    *_, total = csv.DictReader(table.splitlines())
    return {
        "requests": int(total["Request Count"]),
        "errors": int(total["Failure Count"]),
        "a_second": round(float(total["Requests/s"])),
        "p99_ms": float(total["99%"]),
    }


def one_at_a_time(send: Callable[[T], object], requests: Sequence[T]) -> Record:
    """The times include the Python client's own."""
    times = []
    for request in requests:
        started = time.perf_counter()
        send(request)
        times.append((time.perf_counter() - started) * 1000)
    return _centiles(times)
