"""What the environment can change about the local services."""

from pathlib import Path
from typing import Annotated

import platformdirs
import psutil
from pydantic import ByteSize, Field, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict

MIB = 1 << 20
CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def usable_memory() -> int:
    limit = CONTAINER_LIMIT.read_text().strip() if CONTAINER_LIMIT.exists() else "max"
    total = psutil.virtual_memory().total
    return min(total, int(limit)) if limit.isdigit() else total


def share_of_memory(parts: int, least_mib: int, most_mib: int) -> ByteSize:
    return ByteSize(min(max(usable_memory() // parts, least_mib * MIB), most_mib * MIB))


class LocalSettings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="INFORCE_", env_ignore_empty=True)

    neo4j_uri: str | None = None
    redis_url: SecretStr | None = None
    admin_token: SecretStr | None = None

    cache: Path = Field(default_factory=lambda: platformdirs.user_cache_path("inforce"))
    maven_mirror: str | None = None
    conda_channel: str = "conda-forge"

    # Both are ceilings: Neo4j takes the memory only as the graph grows.
    neo4j_heap: Annotated[ByteSize, Field(ge=128 * MIB)] = Field(
        default_factory=lambda: share_of_memory(6, least_mib=512, most_mib=8192)
    )
    neo4j_page_cache: Annotated[ByteSize, Field(ge=16 * MIB)] = Field(
        default_factory=lambda: share_of_memory(8, least_mib=128, most_mib=16384)
    )
    neo4j_lock_timeout: Annotated[int, Field(gt=0)] = 60
