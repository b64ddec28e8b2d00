"""The tables of keys, sign-ins, the access log and webhooks. A change here needs a migration."""

import sqlalchemy as sa

from chartfleet.store.tables import Moment, Serial, column, key, metadata, of_job, utc_now

api_keys = sa.Table(
    "api_keys",
    metadata,
    key("id"),
    column("entity_id"),
    column("name"),
    column("role"),
    column("digest", unique=True),
    column("created_at", Moment, default=utc_now),
    # A revoked key stays, since the access log names it.
    column("revoked_at", Moment, null=True),
)

web_sessions = sa.Table(
    "web_sessions",
    metadata,
    # The hash of the cookie.
    key("id"),
    column("entity_id"),
    column("key_id"),
    column("csrf"),
    column("expires_at", Moment),
    sa.ForeignKeyConstraint(["key_id"], ["api_keys.id"], ondelete="CASCADE"),
)

access_log = sa.Table(
    "access_log",
    metadata,
    key("id", Serial),
    column("entity_id"),
    column("key_id"),
    column("key_name"),
    column("action"),
    # No foreign keys: who saw a chart must still be known after it is purged.
    column("patient_id", null=True),
    column("job_id", null=True),
    column("at", Moment, default=utc_now),
    sa.Index("ix_access_log_entity", "entity_id", "id"),
    sa.Index("ix_access_log_patient", "entity_id", "patient_id", "id"),
)

webhooks = sa.Table(
    "webhooks",
    metadata,
    key("id"),
    column("entity_id"),
    column("url"),
    column("secret"),
    column("created_at", Moment, default=utc_now),
    sa.UniqueConstraint("entity_id", "url"),
)

deliveries = sa.Table(
    "deliveries",
    metadata,
    key("id", Serial),
    column("entity_id"),
    column("webhook_id"),
    column("message_id"),
    column("job_id"),
    column("status"),
    column("created_at", Moment),
    column("attempts", sa.Integer),
    # When it is next tried: a sender that dies is replaced then too. None once it has been given up.
    column("due_at", sa.Double, null=True),
    column("sending", sa.Boolean),
    column("fault", null=True),
    sa.Index("ix_deliveries_due", "webhook_id", "due_at"),
    sa.Index("ix_deliveries_job", "job_id"),
    sa.ForeignKeyConstraint(["webhook_id"], ["webhooks.id"], ondelete="CASCADE"),
    of_job(),
)
