"""What came in: from homes and phones, from people, and from imports."""

from sqlalchemy import JSON, BigInteger, Boolean, Column, Double, Integer, LargeBinary, Text

from hearthwatch.store.schema.parts import key, personal, required

sensors = personal(
    "sensors",
    key("key", Text),
    required("name", Text),
    required("hints", JSON),
    required("rows", BigInteger),  # these three count resent readings too, and serve only the guess
    required("valued", BigInteger),
    required("measured", BigInteger),
    required("correction", JSON),
    required("source", Text),  # that last sent it; empty for files and the API
    required("first_at", Double),
    required("last_at", Double),
)
inbox = personal(
    "inbox",
    key("id", BigInteger),  # counts up for each person, under the lock on their monitor
    required("is_fixes", Boolean),  # or else readings
    required("count", Integer),
    required("first_us", BigInteger),
    required("last_us", BigInteger),
    required("block", LargeBinary),
)
chunks = personal(
    "chunks",
    key("day", Integer),  # in UTC, so that a change of zone moves nothing
    required("count", Integer),
    required("block", LargeBinary),
)
fixes = personal(
    "fixes",
    key("hour", Integer),  # since 1970
    required("count", Integer),
    required("first_us", BigInteger),
    required("last_us", BigInteger),
    required("block", LargeBinary),
)
sources = personal(
    "sources",
    key("name", Text),
    required("kind", Text),
    required("settings", JSON),  # these hold secrets
    required("memory", JSON),  # whatever it needs after a restart
    Column("up", Boolean),  # unknown until first tried
    Column("changed_at", Double),
    Column("heard_at", Double),
    required("detail", Text),
)
marks = personal(
    "marks",
    key("id", Text),
    required("kind", Text),
    required("start", Double),
    Column("end", Double),
    required("subject", Text),  # the sensor or source, if it is about one
    required("made_at", Double),
    required("made_by", Text),
    required("note", Text),
)
schedule = personal(
    "schedule",
    key("id", Text),
    required("step", JSON),  # a `model.settings.Scheduled`
    required("start", Double),
    Column("end", Double),
    required("approved_at", Double),
    required("approved_by", Text),
    Column("ended_by", Text),
)
entries = personal(  # what people told us: scores, events, care visits, limits and places
    "entries",
    key("id", Text),
    required("kind", Text),
    required("body", JSON),  # a record of `model.entries`
    required("made_at", Double),
    required("made_by", Text),
)
models = personal(  # trained for this person; each holds its own version
    "models", key("name", Text), required("made_at", Double), required("content", LargeBinary)
)

# What each import brought, so that it can be undone. `store.imports` and `store.chunks.supplies` explain the columns.
imports = personal(
    "imports",
    key("id", Integer),
    required("state", Text),
    required("made_at", Double),
    required("made_by", Text),
    required("digest", Text),
    required("files", JSON),
    Column("first_at", Double),
    Column("last_at", Double),
    required("added", BigInteger),
    required("report", JSON),
    required("trace", JSON),
)
supplies = personal(
    "claims",  # the name under which it was released
    key("is_fixes", Boolean),
    key("day", Integer),
    key("import_id", Integer),
    required("block", LargeBinary),
)
