"""Workers and schedulers tell Redis that they are running, for metrics and `inforce doctor`."""

import secrets
import time
from contextlib import suppress
from threading import Thread
from typing import Literal, get_args

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from graph.settings import GraphSettings
from rules.errors import Unavailable

Kind = Literal["worker", "beat"]

_EVERY_SECONDS = 5
_LASTS_SECONDS = 20


def announce(settings: GraphSettings, kind: Kind) -> None:
    """For as long as this process lives."""
    client, key = _client(settings), f"inforce:running:{kind}:{secrets.token_hex(8)}"

    def repeat() -> None:
        while True:
            with suppress(redis.RedisError):
                client.set(key, "", ex=_LASTS_SECONDS)
            time.sleep(_EVERY_SECONDS)

    Thread(target=repeat, name="presence", daemon=True).start()


def running(settings: GraphSettings) -> dict[Kind, int]:
    try:
        with _client(settings) as client:
            return {
                kind: len(set(client.scan_iter(f"inforce:running:{kind}:*", count=1000)))
                for kind in get_args(Kind)
            }
    except redis.AuthenticationError:
        raise Unavailable("Redis refused the password") from None
    except redis.RedisError:
        raise Unavailable("Redis can't be reached") from None


def _client(settings: GraphSettings) -> redis.Redis:
    url = settings.redis_url.get_secret_value()
    return redis.Redis.from_url(
        url, socket_timeout=1, socket_connect_timeout=1, retry=Retry(NoBackoff(), 0)
    )
