"""A page of a case's revisions, each compared with the one before it."""

from collections.abc import Callable, Iterable

from sqlalchemy import Connection, select

from orthoscope.records.store import parts
from orthoscope.records.store.pages import page
from orthoscope.records.store.tables import revisions
from orthoscope.v1.cases_pb2 import Case, ListRevisionsRequest, ListRevisionsResponse, Revision
from orthoscope.v1.history_pb2 import Difference

# It gets the older and the newer revision, without the films, photos and other parts they share.
Compare = Callable[[Case, Case], Iterable[Difference]]

_COLUMNS = (revisions.c.number, revisions.c.change, revisions.c.remainder, revisions.c.part_keys)


def listed(
    connection: Connection, request: ListRevisionsRequest, compare: Compare
) -> ListRevisionsResponse:
    """It reads only what the page's revisions changed, and holds one revision's at a time."""
    query = select(*_COLUMNS).where(revisions.c.case_id == request.case_id)
    rows, token = page(connection, query, revisions.c.number, request)
    answer = ListRevisionsResponse(next_page_token=token)
    if not rows:
        return answer
    before_page = connection.execute(query.where(revisions.c.number == rows[-1].number - 1)).first()
    contents: parts.Contents = {}
    for row, earlier in zip(rows, [*rows[1:], before_page], strict=True):
        new_keys = parts.keys_in(row.part_keys)
        old_keys = parts.keys_in(earlier.part_keys) if earlier else []
        differing = set(new_keys) ^ set(old_keys)
        fetched = parts.fetch(connection, request.case_id, list(differing), contents)
        if fetched is None:  # the case has just been deleted
            break
        contents, old_remainder = fetched, earlier.remainder if earlier else b""
        old = parts.joined(old_remainder, [key for key in old_keys if key in differing], contents)
        new = parts.joined(row.remainder, [key for key in new_keys if key in differing], contents)
        answer.revisions.append(Revision.FromString(row.change))
        answer.revisions[-1].differences.extend(compare(old, new))
    return answer
