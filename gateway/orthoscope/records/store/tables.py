"""The schema. A change to it needs a migration. Times are RFC 3339 text in UTC, which sorts."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    String,
    Table,
    false,
)

from orthoscope.records.store.delivery_tables import deliveries as deliveries
from orthoscope.records.store.metadata import metadata as metadata

_Counter = BigInteger().with_variant(Integer, "sqlite")

patients = Table(
    "patients",
    metadata,
    Column("id", String, primary_key=True),
    Column("tenant", String, nullable=False),
    Column("revision", Integer, nullable=False),
    Column("opening_key", String),  # so that twin requests open one record
    Column("document", LargeBinary, nullable=False),  # a PatientRecord message
    Column("search_text", String, nullable=False),  # see words.py
    Index("patients_by_tenant", "tenant", "id"),
    Index("patients_by_opening", "opening_key", unique=True),
)

# What each patient is found by. See words.py.
terms = Table(
    "terms",
    metadata,
    Column("term", BigInteger, primary_key=True),
    Column("record_id", ForeignKey("patients.id", ondelete="CASCADE"), primary_key=True),
    Index("terms_by_patient", "record_id"),
    sqlite_with_rowid=False,
)

cases = Table(
    "cases",
    metadata,
    Column("id", String, primary_key=True),  # grows with time, so that it orders a listing
    Column("tenant", String, nullable=False),
    Column("revision", Integer, nullable=False),
    Column("reference", String, nullable=False),
    Column("status", Integer, nullable=False),
    Column("create_time", String, nullable=False),
    Column("update_time", String, nullable=False),
    Column("approval", LargeBinary),  # an Approval message
    Column("approved", Boolean, nullable=False, server_default=false()),
    Column("record_id", ForeignKey("patients.id")),  # never null, but SQLite cannot add it so
    Column("study_instance_uid", String),
    Column("search_text", String, nullable=False, server_default=""),  # see words.py
    Index("cases_by_patient", "record_id", "id"),
    Index("cases_by_study", "study_instance_uid"),
    Index("cases_by_approval", "tenant", "approved", "id"),
    Index("cases_by_tenant", "tenant", "id"),
    Index("cases_by_reference", "tenant", "reference", "id"),
    Index("cases_by_status", "tenant", "status", "id"),
)

revisions = Table(
    "revisions",
    metadata,
    Column("case_id", ForeignKey("cases.id", ondelete="CASCADE"), primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("change", LargeBinary, nullable=False),  # a Revision message
    Column("request_key", String),
    Column("request_digest", String),
    Column("remainder", LargeBinary, nullable=False),  # the Case message, without its parts
    Column("part_keys", LargeBinary),  # one after another. Null for a revision of formats 1 to 3
    Index("revisions_by_request", "request_key", unique=True),
)

# What a case's revisions share. See parts.py.
parts = Table(
    "parts",
    metadata,
    Column("case_id", ForeignKey("cases.id", ondelete="CASCADE"), primary_key=True),
    Column("key", LargeBinary, primary_key=True),
    Column("content", LargeBinary, nullable=False),  # a message, compressed with zlib
)

# Which cases hold a file now. See files.py.
files = Table(
    "files",
    metadata,
    Column("case_id", ForeignKey("cases.id", ondelete="CASCADE"), primary_key=True),
    Column("image_id", String, primary_key=True),
    Column("sha256", String, nullable=False),
    Index("files_by_digest", "sha256"),
)

# Files that no case owns, or may come not to. Each is deleted once it is due.
litter = Table(
    "litter",
    metadata,
    Column("prefix", String, primary_key=True),
    Column("due_time", String, nullable=False),
)

keys = Table(
    "keys",
    metadata,
    Column("id", String, primary_key=True),
    Column("digest", String, nullable=False),
    Column("name", String, nullable=False),
    Column("tenant", String, nullable=False),
    Column("scopes", String, nullable=False),
    Column("create_time", String, nullable=False),
    Column("revoke_time", String),
)

sign_ins = Table(
    "sign_ins",
    metadata,
    Column("digest", String, primary_key=True),  # of its token
    Column("key_id", ForeignKey("keys.id")),  # null if it was made with a provider's token
    Column("caller", LargeBinary, nullable=False),  # a Caller message
    Column("end_time", String, nullable=False),
    Column("latest_end_time", String),  # that of the provider's token
)

audit = Table(
    "audit",
    metadata,
    Column("id", _Counter, primary_key=True),
    Column("tenant", String, nullable=False),
    Column("time", String, nullable=False),
    Column("actor_id", String, nullable=False),
    Column("actor_name", String, nullable=False),
    Column("action", String, nullable=False),
    Column("case_id", String, nullable=False),
    Column("revision", Integer, nullable=False),
    Column("request_id", String, nullable=False),
    Column("record_id", String, nullable=False, server_default=""),  # also a case's patient then
    Index("audit_by_tenant", "tenant", "id"),
    Index("audit_by_patient", "tenant", "record_id", "id"),
    Index("audit_by_case", "tenant", "case_id", "id"),
)

# What became of each DICOM instance that was sent to us or fetched.
arrivals = Table(
    "arrivals",
    metadata,
    Column("id", String, primary_key=True),
    Column("tenant", String, nullable=False),
    Column("time", String, nullable=False),
    Column("sender", String, nullable=False),
    Column("study_instance_uid", String, nullable=False),
    Column("sop_instance_uid", String, nullable=False),
    Column("sop_class_uid", String, nullable=False),
    Column("outcome", Integer, nullable=False),
    Column("reason", String, nullable=False),
    Column("case_id", ForeignKey("cases.id", ondelete="CASCADE")),
    Column("image_id", String, nullable=False),
    Index("arrivals_by_tenant", "tenant", "id"),
    Index("arrivals_by_study", "tenant", "study_instance_uid", "id"),
    Index("arrivals_by_case", "case_id"),
    Index("arrivals_by_time", "time"),
)

exercises = Table(
    "exercises",
    metadata,
    Column("id", String, primary_key=True),
    Column("tenant", String, nullable=False),
    Column("case_id", ForeignKey("cases.id", ondelete="CASCADE")),  # null once it is closed
    Column("course", String, nullable=False),
    Column("digest", String, nullable=False),  # of its request, so that a repeat makes no second
    Column("document", LargeBinary, nullable=False),  # an AnsweredExercise message
    Index("exercises_by_tenant", "tenant", "id"),
    Index("exercises_by_case", "case_id"),
    Index("exercises_by_digest", "digest", unique=True),
)

attempts = Table(
    "attempts",
    metadata,
    Column("exercise_id", ForeignKey("exercises.id", ondelete="CASCADE"), primary_key=True),
    Column("student_id", String, primary_key=True),
    Column("stage", Integer, nullable=False),
    Column("document", LargeBinary, nullable=False),  # an Attempt message, without the answers
)

machines = Table(
    "machines",
    metadata,
    Column("tenant", String, primary_key=True),
    Column("id", String, primary_key=True),
    Column("document", LargeBinary, nullable=False),  # a ConfirmedScale message
)
