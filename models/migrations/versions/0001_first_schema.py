"""The first schema."""

import secrets

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

INTEGER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
TIME = sa.DateTime(timezone=True)
RESULTS_VIEW = """
CREATE VIEW results AS
SELECT
    runs.id AS run, runs.batch_id AS batch, batches.name AS batch_name,
    sources.path AS source, sources.number AS source_index, sources.name AS name,
    puzzles.digest AS puzzle, puzzles.family AS family, puzzles.size AS size, puzzles.goal AS goal,
    solvers.name AS solver, solvers.params AS params, solvers.spec AS spec, solvers.version AS solver_version,
    CASE WHEN solvers.randomised THEN runs.seed END AS seed,
    runs.status AS status, runs.length AS length, runs.optimal AS optimal, runs.lower_bound AS lower_bound,
    runs.expanded AS expanded, runs.generated AS generated,
    runs.solve_seconds AS solve_seconds, runs.cpu_seconds AS cpu_seconds, runs.peak_memory_bytes AS peak_memory_bytes,
    workers.name AS worker, workers.host AS host, workers.processor AS processor,
    coalesce(workers.version, batches.version) AS version,
    runs.attempts AS attempts, runs.reused_from IS NOT NULL AS reused, coalesce(runs.reused_from, runs.id) AS original,
    batches.submitted_at AS submitted_at, runs.finished_at AS finished_at, runs.error AS error
FROM runs
JOIN batches ON batches.id = runs.batch_id
JOIN sources ON sources.id = runs.source_id
JOIN puzzles ON puzzles.id = runs.puzzle_id
JOIN solvers ON solvers.id = runs.solver_id
LEFT JOIN workers ON workers.id = runs.worker_id
WHERE batches.submitted_at IS NOT NULL
"""


def upgrade() -> None:
    op.create_table(
        "batches",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("name", sa.Text(), nullable=True),
        sa.Column("queue", sa.Text(), nullable=False),
        sa.Column("priority", INTEGER, nullable=False),
        sa.Column("time_limit", sa.Double(), nullable=False),
        sa.Column("memory_limit", INTEGER, nullable=True),
        sa.Column("target", INTEGER, nullable=True),
        sa.Column("sources", INTEGER, nullable=False),
        sa.Column("runs", INTEGER, nullable=False),
        sa.Column("version", sa.Text(), nullable=False),
        sa.Column("created_at", TIME, nullable=False),
        sa.Column("submitted_at", TIME, nullable=True),
        sa.Column("stop_at", TIME, nullable=True),
        sa.Column("finished_at", TIME, nullable=True),
        sa.PrimaryKeyConstraint("id", name="pk_batches"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_batches_finished_at", "batches", ["finished_at"], unique=False)
    identity = op.create_table(
        "identity", sa.Column("token", sa.Text(), nullable=False), sa.PrimaryKeyConstraint("token", name="pk_identity")
    )
    op.create_table(
        "puzzles",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("family", sa.Text(), nullable=False),
        sa.Column("size", sa.Text(), nullable=False),
        sa.Column("goal", sa.Text(), nullable=False),
        sa.Column("content", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_puzzles"),
        sa.UniqueConstraint("digest", name="uq_puzzles_digest"),
    )
    op.create_table(
        "solvers",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("family", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("params", sa.Text(), nullable=False),
        sa.Column("spec", sa.Text(), nullable=False),
        sa.Column("version", sa.Text(), nullable=False),
        sa.Column("randomised", sa.Boolean(), nullable=False),
        sa.Column("plugin", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_solvers"),
        sa.UniqueConstraint("digest", name="uq_solvers_digest"),
    )
    op.create_table(
        "workers",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("host", sa.Text(), nullable=False),
        sa.Column("processor", sa.Text(), nullable=False),
        sa.Column("version", sa.Text(), nullable=False),
        sa.Column("slots", INTEGER, nullable=False),
        sa.Column("queues", sa.JSON(), nullable=False),
        sa.Column("plugins", sa.JSON(), nullable=False),
        sa.Column("started_at", TIME, nullable=False),
        sa.Column("alive_until", TIME, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_workers"),
    )
    op.create_table(
        "batch_solvers",
        sa.Column("batch_id", INTEGER, nullable=False),
        sa.Column("solver_id", INTEGER, nullable=False),
        sa.ForeignKeyConstraint(["batch_id"], ["batches.id"], name="fk_batch_solvers_batch_id"),
        sa.ForeignKeyConstraint(["solver_id"], ["solvers.id"], name="fk_batch_solvers_solver_id"),
        sa.PrimaryKeyConstraint("batch_id", "solver_id", name="pk_batch_solvers"),
    )
    op.create_table(
        "runs",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("batch_id", INTEGER, nullable=False),
        sa.Column("position", INTEGER, nullable=False),
        sa.Column("source_id", INTEGER, nullable=False),
        sa.Column("puzzle_id", INTEGER, nullable=False),
        sa.Column("solver_id", INTEGER, nullable=False),
        sa.Column("seed", INTEGER, nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("attempts", INTEGER, nullable=False),
        sa.Column("lease", INTEGER, nullable=True),
        sa.Column("lease_expires_at", TIME, nullable=True),
        sa.Column("worker_id", INTEGER, nullable=True),
        sa.Column("finished_at", TIME, nullable=True),
        sa.Column("reused_from", INTEGER, nullable=True),
        sa.Column("complete", sa.Boolean(), nullable=True),
        sa.Column("length", INTEGER, nullable=True),
        sa.Column("optimal", sa.Boolean(), nullable=True),
        sa.Column("lower_bound", INTEGER, nullable=True),
        sa.Column("expanded", INTEGER, nullable=True),
        sa.Column("generated", INTEGER, nullable=True),
        sa.Column("solve_seconds", sa.Double(), nullable=True),
        sa.Column("cpu_seconds", sa.Double(), nullable=True),
        sa.Column("peak_memory_bytes", INTEGER, nullable=True),
        sa.Column("error", sa.Text(), nullable=True),
        sa.Column("details", sa.Text(), nullable=True),
        sa.Column("moves", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(["batch_id"], ["batches.id"], name="fk_runs_batch_id"),
        sa.PrimaryKeyConstraint("id", name="pk_runs"),
        sqlite_autoincrement=True,
    )
    op.create_index(
        "ix_runs_length",
        "runs",
        ["puzzle_id", "length"],
        unique=False,
        sqlite_where=sa.text("length IS NOT NULL"),
        postgresql_where=sa.text("length IS NOT NULL"),
    )
    op.create_index(
        "ix_runs_copies",
        "runs",
        ["reused_from"],
        unique=False,
        sqlite_where=sa.text("reused_from IS NOT NULL"),
        postgresql_where=sa.text("reused_from IS NOT NULL"),
    )
    op.create_index("ix_runs_queue", "runs", ["batch_id", "status", "position"], unique=False)
    op.create_index(
        "ix_runs_reuse",
        "runs",
        ["puzzle_id", "solver_id", "seed"],
        unique=False,
        sqlite_where=sa.text("complete = 1"),
        postgresql_where=sa.text("complete"),
    )
    op.create_table(
        "sources",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("batch_id", INTEGER, nullable=False),
        sa.Column("puzzle_id", INTEGER, nullable=False),
        sa.Column("path", sa.Text(), nullable=False),
        sa.Column("number", INTEGER, nullable=False),
        sa.Column("name", sa.Text(), nullable=True),
        sa.Column("format", sa.Text(), nullable=False),
        sa.Column("labels", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["batch_id"], ["batches.id"], name="fk_sources_batch_id"),
        sa.PrimaryKeyConstraint("id", name="pk_sources"),
    )
    op.create_index("ix_sources_batch", "sources", ["batch_id", "id"], unique=False)
    op.execute(RESULTS_VIEW)
    op.bulk_insert(identity, [{"token": secrets.token_hex(8)}])
