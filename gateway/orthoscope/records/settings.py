"""Where the store is. docs/operators/storage.md explains each setting."""

from pathlib import Path
from typing import Self

from pydantic import Field, SecretStr, model_validator

from orthoscope.core.serving.settings import Settings


class StoreSettings(Settings):
    data_dir: Path = Field(default_factory=lambda: Path.home() / ".local/share/orthoscope")
    database_url: SecretStr | None = None
    s3_bucket: str = ""
    s3_endpoint: str = ""

    @model_validator(mode="after")
    def _has_bucket(self) -> Self:
        if self.s3_endpoint and not self.s3_bucket:
            raise ValueError("S3_ENDPOINT needs S3_BUCKET")
        return self
