"""The limits on one document's job."""

from pydantic import Field
from pydantic_settings import BaseSettings, SettingsConfigDict


class PipelineSettings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="INFORCE_", env_ignore_empty=True, frozen=True)

    read_seconds: float = Field(900, gt=0, description="To read one file, OCR included.")
    read_mb: int = Field(1536, gt=0, description="The memory that reading one file may add.")
    lease_seconds: float = Field(20, gt=0, description="A silent worker then loses its job.")
    job_pause: float = Field(5, ge=0, description="After the model was busy; then it doubles.")
    draft_max_calls: int = Field(500, gt=0, description="Calls to the model for one document.")
    draft_max_tokens: int = Field(5_000_000, gt=0, description="Tokens for one document.")
    draft_parallel: int = Field(4, ge=1, le=64, description="Parts that are drafted at once.")
