"""Which cases hold a file, by its digest."""

from sqlalchemy import Connection, Select, delete, insert, select

from orthoscope.records.images import find_image
from orthoscope.records.store.tables import files
from orthoscope.v1.cases_pb2 import Case


def add(connection: Connection, case: Case, image_id: str) -> None:
    row = {"case_id": case.id, "image_id": image_id, "sha256": find_image(case, image_id).sha256}
    connection.execute(insert(files), row)


def remove(connection: Connection, case_id: str, image_id: str) -> None:
    connection.execute(
        delete(files).where(files.c.case_id == case_id, files.c.image_id == image_id)
    )


def cases_holding(sha256: str) -> Select[str]:
    """Of every tenant."""
    return select(files.c.case_id).where(files.c.sha256 == sha256)
