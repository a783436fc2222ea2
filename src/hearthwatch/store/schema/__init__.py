"""The tables. Times are seconds since 1970, UTC. A change here needs a migration.

Every table about a person has `person_id` first in its key, and goes when the person does.
"""

from hearthwatch.store.schema.analysed import changes, checkpoints, days, findings, monitors
from hearthwatch.store.schema.basics import consents, guide, hub, people
from hearthwatch.store.schema.desk import centres, contacts, incidents, team_members, team_people, teams, tickets
from hearthwatch.store.schema.incoming import (
    chunks,
    entries,
    fixes,
    imports,
    inbox,
    marks,
    models,
    schedule,
    sensors,
    sources,
    supplies,
)
from hearthwatch.store.schema.parts import metadata
from hearthwatch.store.schema.rights import (
    accounts,
    attempts,
    grants,
    identities,
    log_ins,
    looks,
    organisations,
    second_factors,
    shares,
    tokens,
)
from hearthwatch.store.schema.told import actions, alerts, channels, outbox

__all__ = [
    "accounts",
    "actions",
    "alerts",
    "attempts",
    "centres",
    "changes",
    "channels",
    "checkpoints",
    "chunks",
    "consents",
    "contacts",
    "days",
    "entries",
    "findings",
    "fixes",
    "grants",
    "guide",
    "hub",
    "identities",
    "imports",
    "inbox",
    "incidents",
    "log_ins",
    "looks",
    "marks",
    "metadata",
    "models",
    "monitors",
    "organisations",
    "outbox",
    "people",
    "schedule",
    "second_factors",
    "sensors",
    "shares",
    "sources",
    "supplies",
    "team_members",
    "team_people",
    "teams",
    "tickets",
    "tokens",
]
