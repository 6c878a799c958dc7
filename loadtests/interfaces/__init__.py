"""Times features through HTTP, pages, MCP and the command line, at one size and ten times it.

A tiny tour, whose times are discarded, first warms Neo4j, the API and the worker. A quick feature
that changes nothing is warmed again, and then has the median of three uses.

CPU time is that of the API, the worker and a command together, without Neo4j's, in which Java's
compiling would hide the work. It ticks every 10 ms, so a quick feature often shows 0.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from loadtests.interfaces import commands, mcp, model, pages, routes
from loadtests.interfaces.tour import Tour
from loadtests.rig import CORES, INFORCE, Rig, child, rig_in
from tests.support.generator import Record
from tests.support.model_server import ModelServer

_WARM_UP_SIZE = 50


def interfaces(rig: Rig, size: int) -> Record:
    with (
        ModelServer(model.respond) as server,
        rig.api(model_url=server.url, chat_url=f"{server.url}/v1") as (api, client),
    ):
        variables = rig.environment | {"INFORCE_URL": api.url}
        processes = [api.process]
        tours = [Tour(client, n, processes) for n in (_WARM_UP_SIZE, size, 10 * size)]
        with rig.worker() as worker:
            processes[1:] = [psutil.Process(worker)]
            for tour in tours:
                take(tour)
                model.use_gateway(tour)
                if tour is not tours[0]:
                    commands.run_each(tour, variables)
        del processes[1:]
        for tour in tours:
            routes.cancel_and_retry(tour)
        with child([*INFORCE, "worker"], variables | server.environment, CORES) as worker:
            processes[1:] = [psutil.Process(worker)]
            for tour in tours:
                model.use_worker(tour)
        del processes[1:]
        with TemporaryDirectory() as folder, rig_in(Path(folder)) as empty:
            for tour in tours:
                commands.back_up_and_restore(tour, variables, empty.environment)
    _, usual, large = (tour.times for tour in tours)
    return {name: {"usual": usual[name], "ten_times": large[name]} for name in usual}


def take(tour: Tour) -> None:
    """Uses the features that need only an API and a worker, with no model."""
    tour.prepare()
    for part in (
        *(routes.ask, routes.read, pages.read, mcp.call_each),
        *(routes.review, routes.write, routes.accept_breach, pages.write, routes.upload),
        *(routes.remember, routes.administer, routes.notify),
    ):
        part(tour)
