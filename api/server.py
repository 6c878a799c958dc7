"""Runs the application under uvicorn."""

import uvicorn

from api.runtime import ApiSettings
from graph.settings import from_environment


def serve(host: str, port: int, processes: int) -> None:
    from_environment(ApiSettings)  # A bad setting fails here, once, and not in each process.
    uvicorn.run(
        "api.app:create_app",
        factory=True,
        host=host,
        port=port,
        workers=processes,
        loop="uvloop",
        http="httptools",
        access_log=False,
        server_header=False,
        timeout_keep_alive=75,
        timeout_graceful_shutdown=5,
    )
