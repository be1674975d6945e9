"""The OpenAPI document, derived from the protos: their messages, comments and routes."""

import json
import tomllib
from pathlib import Path
from typing import Any, cast

from google.protobuf.descriptor import Descriptor, FieldDescriptor, MethodDescriptor
from google.protobuf.descriptor_pb2 import FileDescriptorSet

from orthoscope.analysis.workflow import DISCLAIMER
from orthoscope.core.serving.status import STATUSES
from orthoscope.gateway.fhir.bundle import FHIR_JSON
from orthoscope.gateway.rest.requests import ALIASES, JSON, query_fields, short_names
from orthoscope.v1.common_pb2 import Error
from orthoscope.v1.routes import JSON_LINES, METHODS, SERVICES, route_of

Json = dict[str, Any]

_BINARY = {"schema": {"type": "string", "format": "binary"}}
_SCALARS: dict[int, Json] = {
    FieldDescriptor.TYPE_STRING: {"type": "string"},
    FieldDescriptor.TYPE_BYTES: {"type": "string", "contentEncoding": "base64"},
    FieldDescriptor.TYPE_BOOL: {"type": "boolean"},
    FieldDescriptor.TYPE_DOUBLE: {"type": "number"},
    FieldDescriptor.TYPE_INT32: {"type": "integer", "format": "int32"},
}
_IDEMPOTENCY_KEY = {
    "name": "Idempotency-Key",
    "in": "header",
    "description": "An equal request with the same key gets the first answer, and changes nothing.",
    "schema": {"type": "string"},
}
_REPLAYED = {
    "description": "Present if the request was a repeat, and this is the first one's answer.",
    "schema": {"type": "string", "enum": ["true"]},
}
# Messages within an answer that the server always sets, which a proto cannot say.
_ALWAYS_SET = {
    "Analysis": {"calibration"},
    "AssessedPhoto": {"assessment"},
    "Attempt": {"exercise"},
    "Case": {"change", "record"},
    "CaseFilm": {"image", "analysis"},
    "CaseView": {"case"},
    "CrossbiteAssessment": {"frontal", "lateral", "reverse_overjet"},
    "DetectionRow": {"unaided", "assisted"},
    "FiledImage": {"case"},
    "PatientSummary": {"record"},
    "PhotoAssessment": {"frontal", "lateral"},
    "SignInResponse": {"caller"},
    "Timeline": {"record"},
    "TimelineImage": {"image"},
}
# The numbers by which protoc's source locations name the parts of a file, and the parts of those.
_PARTS = {4: ("message_type", "field"), 5: ("enum_type", "value"), 6: ("service", "method")}


def _comments(descriptors: bytes) -> dict[str, str]:
    comments = {}
    for file in FileDescriptorSet.FromString(descriptors).file:
        for location in file.source_code_info.location:
            if location.leading_comments and location.path[0] in _PARTS:
                outer, inner = _PARTS[location.path[0]]
                parts = [getattr(file, outer)[location.path[1]]]
                parts += [getattr(parts[0], inner)[i] for i in location.path[3:4]]
                comments[".".join(p.name for p in parts)] = " ".join(
                    location.leading_comments.split()
                )
    return comments


class _Document:
    def __init__(self, comments: dict[str, str]) -> None:
        self._comments = comments
        self.schemas: Json = {}

    def message(self, message: Descriptor, sent: bool) -> Json:
        """A response holds every field that has no presence; a request may leave any out."""
        name = message.name + ("Input" if sent and not message.name.endswith("Request") else "")
        schema: Json = {
            "type": "object",
            "description": self._comments[message.name],
            "properties": {f.name: self._field(f, sent) for f in message.fields},
        }
        known = _ALWAYS_SET.get(message.name, ())
        if sent:
            schema["additionalProperties"] = False
        elif always := [f.name for f in message.fields if not f.has_presence or f.name in known]:
            schema["required"] = always
        self.schemas[name] = schema
        return {"$ref": f"#/components/schemas/{name}"}

    def _field(self, field: FieldDescriptor, sent: bool) -> Json:
        about = {"description": self._about(field)}
        if field.message_type and field.message_type.GetOptions().map_entry:
            return {"type": "object", "additionalProperties": {"type": "string"}, **about}
        if field.message_type:
            one = self.message(field.message_type, sent)
        elif enum := field.enum_type:
            lines = [f"- {v.name}: {self._comments[f'{enum.name}.{v.name}']}" for v in enum.values]
            self.schemas[enum.name] = {
                "type": "string",
                "description": "\n".join([self._comments[enum.name], *lines]),
                "enum": [value.name for value in enum.values],
            }
            one = {"$ref": f"#/components/schemas/{enum.name}"}
        else:
            one = _SCALARS[field.type]
        return ({"type": "array", "items": one} if field.is_repeated else one) | about

    def _about(self, field: FieldDescriptor) -> str:
        assert field.containing_type
        return self._comments[f"{field.containing_type.name}.{field.name}"]

    def _parameter(self, name: str, field: FieldDescriptor, in_path: bool) -> Json:
        schema = _SCALARS.get(field.type) or {"type": "string", "enum": list(short_names(field))}
        also = "".join(f" Also spelt `{alias}`." for alias, to in ALIASES.items() if to == name)
        place = {"in": "path", "required": True} if in_path else {"in": "query"}
        return {"name": name, **place, "description": self._about(field) + also, "schema": schema}

    def operation(self, method: MethodDescriptor) -> Json:
        route, service = route_of(method), method.containing_service.name
        takes_image = "image" in method.input_type.fields_by_name
        if method.name == "GetFhirBundle":  # FHIR's own schema describes it
            answer: Json = {FHIR_JSON: {"schema": {"type": "object", "additionalProperties": True}}}
        elif method.output_type.name == "File":
            answer = {"*/*": _BINARY}
        else:
            kind = JSON_LINES if method.server_streaming else JSON
            answer = {kind: {"schema": self.message(method.output_type, sent=False)}}
        operation: Json = {
            "operationId": method.name,
            "tags": [service],
            "description": self._comments[f"{service}.{method.name}"],
            "security": [{"key": [route.scope] if route.scope else []}],
            "parameters": [
                self._parameter(name, path[-1], name in route.path_fields)
                for name, path in query_fields(method.input_type).items()
                if name in route.path_fields or takes_image or not route.has_body
            ],
            "responses": {
                "200": {"description": self._comments[method.output_type.name], "content": answer},
                "default": {"$ref": "#/components/responses/Failure"},
            },
        }
        if "request_id" in method.input_type.fields_by_name:
            operation["parameters"].append(_IDEMPOTENCY_KEY)
            operation["responses"]["200"]["headers"] = {"Idempotent-Replayed": _REPLAYED}
        if route.has_body:
            body = {"schema": self.message(method.input_type, sent=True)}
            if route.example:
                body["example"] = json.loads(route.example)
            content = {"application/octet-stream": _BINARY} if takes_image else {}
            operation["requestBody"] = {"required": takes_image, "content": content | {JSON: body}}
        return operation


def openapi(descriptors: bytes) -> Json:
    comments = _comments(descriptors)
    document = _Document(comments)
    paths: Json = {}
    for method in METHODS.values():
        route = route_of(method)
        paths.setdefault(route.path, {})[route.verb.lower()] = document.operation(method)
    error = document.message(cast(Descriptor, Error.DESCRIPTOR), sent=False)
    failure = {
        "description": "; ".join(f"{http} {kind.code}" for kind, (_, http) in STATUSES.items()),
        "content": {
            JSON: {
                "schema": {"type": "object", "properties": {"error": error}, "required": ["error"]}
            }
        },
    }
    project = tomllib.loads((Path(__file__).parent.parent / "pyproject.toml").read_text())[
        "project"
    ]
    return {
        "openapi": "3.1.0",
        "info": {"title": "Orthoscope", "version": project["version"], "description": DISCLAIMER},
        "tags": [{"name": name, "description": comments[name]} for name in SERVICES],
        "paths": paths,
        "components": {
            "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}},
            "responses": {"Failure": failure},
            "schemas": dict(sorted(document.schemas.items())),
        },
    }
