"""The command line, with one command for each distinct kind of work."""

import json
import subprocess
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from loadtests.interfaces.tour import ASKED, CITATION, PASSPHRASE, RULE, Tour
from loadtests.rig import INFORCE
from loadtests.workspace import QUESTION
from tests.support.client import CONFIRM, ok

Variables = dict[str, str]


def run_each(tour: Tour, variables: Variables) -> None:
    with TemporaryDirectory() as folder:
        for part in (_read, _review, _remember):
            part(tour, variables, Path(folder))
    tour.time("inforce mcp", partial(_call_over_stdio, tour, variables))


def back_up_and_restore(tour: Tour, variables: Variables, elsewhere: Variables) -> None:
    """`elsewhere` reaches other stores, since an import overwrites no domain."""
    with TemporaryDirectory() as folder:
        file, domain = Path(folder, "backup"), f"--domain={tour.domain.name}"
        _run(tour, variables, "export", file, domain, "--no-encrypt", "--no-keys")
        _run(tour, variables, "import --check", file)
        _run(tour, elsewhere, "import", file, "--no-keys")


def _read(tour: Tour, variables: Variables, folder: Path) -> None:
    run, name = partial(_run, tour, variables), tour.domain.name
    case = "--time=2025-06-01", "--scope=region=CN-SH"
    run("--help")
    run("doctor", status=1)  # It reports that no scheduler is running.
    run("context", name, f"--query={QUESTION}", *case)
    run("explain", name, RULE, *case)
    run("provision", name, CITATION, *case)
    run("verify", name, "请稍候。", *case)
    run("expectations run", name)
    run("audit affected", name, tour.revision)
    run("audit case", name, "case-7")
    run("audit verify", name)
    run("audit export", name, f"--output={folder}/log.csv")
    run("team members", name)


def _review(tour: Tour, variables: Variables, folder: Path) -> None:
    run, name, workspace = partial(_run, tour, variables), tour.domain.name, tour.workspace
    (law := folder / "law.txt").write_bytes(workspace.other_law("命令").encode())
    run("inspect", law, "--json")
    run("upload", name, law, "--region=CN", "--wait")
    id = ok(tour.domain.get("/documents"))[0]["draft_id"]
    digest = ok(tour.domain.get(f"/drafts/{id}"))["digest"]
    run("drafts list", name)
    run("drafts show", name, id)
    run("drafts answer", name, id, "title=终端管理办法", f"--digest={digest}")
    run("discuss comment", name, id, QUESTION)
    run("drafts reject", name, id, "--reason=Not needed")
    (changes := folder / "changes.json").write_text(json.dumps(workspace.notice(40_000)))
    run("drafts submit", name, changes)
    first, second = (tour.domain.draft(**workspace.notice(n, 5)) for n in (40_001, 40_002))
    review = partial(_run, tour, variables | {"INFORCE_TOKEN": tour.domain.reviewer})
    review("drafts approve", name, first["id"], f"--confirm={','.join(CONFIRM)}")
    review("approve", name, second["id"], *(f"--confirm={each}" for each in CONFIRM))


def _remember(tour: Tour, variables: Variables, folder: Path) -> None:
    run = partial(_run, tour, variables | {"INFORCE_PASSPHRASE": PASSPHRASE})
    name = tour.domain.name
    for number in range(1 + tour.size // 200):
        functions = (f'def step{n}(claim):\n    """Checks part {n}."""\n' for n in range(10))
        (folder / f"module{number}.py").write_text("".join(functions))
    (transcript := folder / "meeting.txt").write_bytes(tour.workspace.transcript())
    run("memory facts", name, "ada")
    run("memory find", name, "--text=电池")
    run("memory learn", folder, f"--domain={name}", "--user=project")
    run("memory export", name, "ada", folder / "memory")
    run("memory import", name, "copy", folder / "memory")
    run("meeting add", name, "copy", transcript)
    run("memory erase", name, "copy", "--yes")


def _call_over_stdio(tour: Tour, variables: Variables) -> None:
    me = {"name": "benchmark", "version": "1"}
    hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": me}
    call = {"name": "get_context", "arguments": ASKED | {"domain": tour.domain.name}}
    pipe = subprocess.PIPE
    with subprocess.Popen([*INFORCE, "mcp"], env=variables, stdin=pipe, stdout=pipe) as bridge:
        assert bridge.stdin
        assert bridge.stdout
        for message in (
            {"id": 1, "method": "initialize", "params": hello},
            {"method": "notifications/initialized"},
            {"id": 2, "method": "tools/call", "params": call},
        ):
            bridge.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
            bridge.stdin.flush()
            if "id" in message:
                assert not json.loads(bridge.stdout.readline())["result"].get("isError")
        bridge.communicate()


def _run(
    tour: Tour, variables: Variables, command: str, *arguments: object, status: int = 0
) -> None:
    line = [*INFORCE, *command.split(), *map(str, arguments)]
    run = partial(subprocess.run, line, env=variables, input="", capture_output=True, text=True)
    done = tour.time(f"inforce {command}", run)
    assert done.returncode == status, done.stdout + done.stderr
