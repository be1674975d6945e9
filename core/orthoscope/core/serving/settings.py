"""Settings, from ORTHOSCOPE_* environment variables. docs/operators/serving.md explains each."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import (
    ByteSize,
    DirectoryPath,
    Field,
    FilePath,
    SecretStr,
    ValidationError,
    model_validator,
)
from pydantic_settings import BaseSettings, SettingsConfigDict

from orthoscope.core.errors import InvalidArgumentError

PREFIX = "ORTHOSCOPE_"
Port = Annotated[int, Field(ge=0, le=65535)]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True, frozen=True)

    host: str = "127.0.0.1"
    # Not ORTHOSCOPE_PORT: Kubernetes sets that to a URL when a Service is named orthoscope.
    listen_port: Port | None = None
    metrics_listen_port: Port | None = None
    health_listen_port: Port | None = None
    max_pending: int = Field(32, ge=1, le=1000)
    max_rate: int = Field(1000, ge=1)
    memory_limit: ByteSize = Field(ByteSize(4 << 30), ge=100 << 20)
    deadline_s: float = Field(60, gt=0)
    idle_s: float = Field(15, gt=0)
    drain_s: float = Field(25, ge=0)
    connection_age_s: float = Field(30, ge=1)
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    otlp_endpoint: str = Field("", pattern=r"^$|^https?://\S+$")
    trace_share: float = Field(1, ge=0, le=1)

    tls_cert: FilePath | None = None
    tls_key: FilePath | None = None
    tls_ca: FilePath | None = None

    models: DirectoryPath | None = None
    definitions: str = ""
    triton_address: str = ""
    triton_tls: bool = False
    llm_url: str = ""
    llm_model: str = ""
    llm_key: SecretStr = SecretStr("")
    llm_timeout_s: float = Field(60, gt=0)

    @model_validator(mode="after")
    def _whole_tls(self) -> Self:
        if len({self.tls_cert is None, self.tls_key is None, self.tls_ca is None}) > 1:
            raise ValueError("mutual TLS needs all of TLS_CERT, TLS_KEY and TLS_CA")
        return self

    @property
    def transfer_s(self) -> float:
        """The most for a download or a C-STORE's upload, which lie outside a request's deadline."""
        return 10 * self.deadline_s

    @property
    def tls(self) -> tuple[Path, Path, Path] | None:
        """The authority, our key and our certificate."""
        if self.tls_ca and self.tls_key and self.tls_cert:
            return self.tls_ca, self.tls_key, self.tls_cert
        return None


S = TypeVar("S", bound=BaseSettings)


def read_settings(kind: type[S], **options: Any) -> S:
    """Options that are not None override the environment."""
    try:
        return kind(**{name: value for name, value in options.items() if value is not None})
    except ValidationError as error:
        # pydantic's own text would quote the values, and some are secret.
        faults = (
            f"{PREFIX}{'_'.join(map(str, e['loc'])).upper() or '*'}: {e['msg']}."
            for e in error.errors()
        )
        raise InvalidArgumentError(" ".join(faults)) from None
