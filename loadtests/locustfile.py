"""Agents that each ask ten times a second.

locust -f loadtests/locustfile.py --host CONTEXT_URL --key KEY --requests-file REQUESTS.jsonl
"""

import random
import time
from functools import cache
from itertools import cycle
from pathlib import Path

from locust import FastHttpUser, events, task

_PERIOD = 0.1


@events.init_command_line_parser.add_listener
def _options(parser):
    parser.add_argument("--key", is_secret=True, help="An agent's key.")
    parser.add_argument("--requests-file", help="One context request a line.")


@cache
def _bodies(path):
    return cycle(Path(path).read_bytes().splitlines())


class Agent(FastHttpUser):
    def on_start(self):
        options = self.environment.parsed_options
        self.bodies = _bodies(options.requests_file)
        self.headers = {"Authorization": f"Bearer {options.key}"}
        # Agents that start in step would arrive in bursts.
        time.sleep(random.uniform(0, _PERIOD))
        self.due = time.monotonic()

    def wait_time(self):
        """By the clock, so that a slow answer doesn't lower the rate."""
        self.due += _PERIOD
        return max(0, self.due - time.monotonic())

    @task
    def ask(self):
        self.client.post(self.host, next(self.bodies), headers=self.headers, name="context")
