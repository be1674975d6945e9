"""Format 5: sign-ins, the digests of cases' files, and exercises that outlive their case.

No revision is rewritten, and no attempt loses anything.
"""

import sqlalchemy as sa
from alembic import op

from orthoscope.records.store import parts
from orthoscope.v1.teaching_pb2 import AnsweredExercise, Attempt

revision = "5"
down_revision = "4"

_EXERCISE_COLUMNS = "id, case_id, tenant, course, digest, document"
_ATTEMPT_COLUMNS = "exercise_id, student_id, stage, document"
# A provider's roles are not stored, so its instructors are known by what they have done.
_INSTRUCTORS_ATTEMPTS = sa.text(
    "SELECT exercise_id, student_id, attempts.document FROM attempts "
    "JOIN exercises ON exercises.id = exercise_id "
    "WHERE student_id IN (SELECT 'key:' || id FROM keys WHERE scopes LIKE '%teach%') "
    "OR (tenant, student_id) IN (SELECT tenant, actor_id FROM audit "
    "WHERE action IN ('CreateExercise', 'DeleteExercise'))"
)
_SAVE_ATTEMPT = sa.text(
    "UPDATE attempts SET document = :document "
    "WHERE exercise_id = :exercise_id AND student_id = :student_id"
)
_SAVE_EXERCISE = sa.text("UPDATE exercises SET document = :document WHERE id = :id")
_FILES_OF_CASE = sa.text("SELECT image_id FROM files WHERE case_id = :case_id")


def upgrade() -> None:
    op.create_table(
        "sign_ins",
        sa.Column("digest", sa.String, primary_key=True),
        sa.Column("key_id", sa.String, sa.ForeignKey("keys.id")),
        sa.Column("caller", sa.LargeBinary, nullable=False),
        sa.Column("end_time", sa.String, nullable=False),
        sa.Column("latest_end_time", sa.String),
    )
    connection = op.get_bind()
    _list_files(connection)
    if connection.dialect.name == "sqlite":
        _make_the_exercises_anew()
    else:
        op.alter_column("exercises", "case_id", nullable=True)
    _mark_instructors_attempts(connection)
    _mark_deleted_films(connection)


def _of_case() -> sa.ForeignKey:
    return sa.ForeignKey("cases.id", ondelete="CASCADE")


def _list_files(connection: sa.Connection) -> None:
    files = op.create_table(
        "files",
        sa.Column("case_id", sa.String, _of_case(), primary_key=True),
        sa.Column("image_id", sa.String, primary_key=True),
        sa.Column("sha256", sa.String, nullable=False),
        sa.Index("files_by_digest", "sha256"),
    )
    revisions = sa.Table("revisions", sa.MetaData(), autoload_with=connection, resolve_fks=False)
    for case in parts.latest_images(connection, revisions):
        images = (*(film.image for film in case.films), *case.photos)
        if rows := [{"case_id": case.id, "image_id": i.id, "sha256": i.sha256} for i in images]:
            connection.execute(sa.insert(files), rows)


def _make_the_exercises_anew() -> None:
    """SQLite cannot let a column be null otherwise, and dropping them would take the attempts."""
    op.execute("CREATE TABLE kept_exercises AS SELECT * FROM exercises")
    op.execute("CREATE TABLE kept_attempts AS SELECT * FROM attempts")
    op.execute("DELETE FROM attempts")
    op.drop_table("exercises")
    op.create_table(
        "exercises",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("case_id", sa.String, _of_case()),
        *(sa.Column(name, sa.String, nullable=False) for name in ("tenant", "course", "digest")),
        sa.Column("document", sa.LargeBinary, nullable=False),
        sa.Index("exercises_by_tenant", "tenant", "id"),
        sa.Index("exercises_by_case", "case_id"),
        sa.Index("exercises_by_digest", "digest", unique=True),
    )
    for table, columns in (("exercises", _EXERCISE_COLUMNS), ("attempts", _ATTEMPT_COLUMNS)):
        op.execute(f"INSERT INTO {table} ({columns}) SELECT {columns} FROM kept_{table}")
        op.drop_table(f"kept_{table}")


def _mark_instructors_attempts(connection: sa.Connection) -> None:
    for row in connection.execute(_INSTRUCTORS_ATTEMPTS).all():
        attempt = Attempt.FromString(row.document)
        attempt.by_instructor = True
        connection.execute(_SAVE_ATTEMPT, row._asdict() | {"document": attempt.SerializeToString()})


def _mark_deleted_films(connection: sa.Connection) -> None:
    """Their tracings stay, as in the case's earlier revisions, until the case is deleted."""
    for row in connection.execute(sa.text("SELECT id, case_id, document FROM exercises")).all():
        answered = AnsweredExercise.FromString(row.document)
        held = connection.scalars(_FILES_OF_CASE, {"case_id": row.case_id}).all()
        if answered.image_id not in held:
            answered.exercise.film_deleted = True
            marked = {"id": row.id, "document": answered.SerializeToString()}
            connection.execute(_SAVE_EXERCISE, marked)
