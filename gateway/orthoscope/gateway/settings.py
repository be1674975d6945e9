"""The gateway's own settings. docs/operators/serving.md and access.md explain each."""

import re
from typing import Annotated, Self

from pydantic import AfterValidator, Field, FilePath, model_validator

from orthoscope.core.serving.settings import Port
from orthoscope.records.settings import StoreSettings


def _ae_title(given: str) -> str:
    if not re.fullmatch(r"[ -\[\]-~]{1,16}", title := given.strip()):  # PS3.5 6.2
        raise ValueError("an AE title is 1 to 16 ASCII characters, with no backslash")
    return title


AeTitle = Annotated[str, AfterValidator(_ae_title)]


class GatewaySettings(StoreSettings):
    grpc_listen_port: Port | None = None
    public_tls_cert: FilePath | None = None
    public_tls_key: FilePath | None = None

    landmarks_address: str = "127.0.0.1:8110"
    measurement_address: str = "127.0.0.1:8120"
    crossbite_address: str = "127.0.0.1:8130"
    extraction_address: str = "127.0.0.1:8140"
    reasoning_address: str = "127.0.0.1:8150"
    service_timeout_s: float = Field(20, gt=0)

    connections: FilePath | None = None
    dicom_listen_port: Port | None = None
    dicom_host: str = ""
    dicom_ae_title: AeTitle = "ORTHOSCOPE"
    dicom_tls_cert: FilePath | None = None
    dicom_tls_key: FilePath | None = None
    dicom_tls_ca: FilePath | None = None
    delivery_settle_s: float = Field(30, ge=0, le=86400)
    delivery_give_up_h: float = Field(72, gt=0, le=8760)

    sign_in_idle_s: float = Field(1800, ge=1, le=30 * 86400)

    oidc_issuer: str = ""
    oidc_audience: str = ""
    oidc_tenant_claim: str = "tenant"
    oidc_scopes_are_per_user: bool = False

    @model_validator(mode="after")
    def _in_pairs(self) -> Self:
        if bool(self.public_tls_cert) != bool(self.public_tls_key):
            raise ValueError("PUBLIC_TLS_CERT and PUBLIC_TLS_KEY go together")
        if bool(self.dicom_tls_cert) != bool(self.dicom_tls_key):
            raise ValueError("DICOM_TLS_CERT and DICOM_TLS_KEY go together")
        if self.dicom_tls_ca and not self.dicom_tls_cert:
            raise ValueError("DICOM_TLS_CA needs DICOM_TLS_CERT")
        if bool(self.oidc_issuer) != bool(self.oidc_audience):
            raise ValueError("OIDC_ISSUER and OIDC_AUDIENCE go together")
        return self
