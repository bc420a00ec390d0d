"""Improvements, limits and what stopped a run; what a batch was asked; a source's warnings; parts."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

INTEGER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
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
    batches.submitted_at AS submitted_at, runs.finished_at AS finished_at, runs.error AS error,
    CASE WHEN batches.time_limit < 1e308 THEN batches.time_limit END AS time_limit,
    coalesce(batches.memory_limit, runs.memory_share) AS memory_limit,
    runs.stopped_by AS stopped_by,
    CASE WHEN replace(runs.earlier_workers, workers.name, '') = runs.earlier_workers
        THEN runs.earlier_workers || ' ' || workers.name ELSE coalesce(runs.earlier_workers, workers.name)
    END AS workers,
    batches.clock AS clock
FROM runs
JOIN batches ON batches.id = runs.batch_id
JOIN sources ON sources.id = runs.source_id
JOIN puzzles ON puzzles.id = runs.puzzle_id
JOIN solvers ON solvers.id = runs.solver_id
LEFT JOIN workers ON workers.id = runs.worker_id
WHERE batches.submitted_at IS NOT NULL
"""
# A cancel and a budget left the same rows, so a run that either of them stopped keeps NULL.
WHAT_STOPPED_OLD_RUNS = """
UPDATE runs SET stopped_by = (
    SELECT CASE
        WHEN runs.status = 'timeout' THEN 'time'
        WHEN runs.status = 'out_of_memory' THEN 'memory'
        WHEN runs.status = 'solved' AND runs.solve_seconds >= batches.time_limit THEN 'time'
        WHEN batches.stop_at IS NOT NULL AND batches.stop_at <= runs.finished_at THEN NULL
        WHEN runs.status = 'cancelled' AND batches.target IS NOT NULL THEN 'target'
        WHEN runs.status = 'solved' AND (batches.target IS NULL OR NOT solvers.randomised) THEN 'memory'
    END
    FROM batches, solvers WHERE batches.id = runs.batch_id AND solvers.id = runs.solver_id
)
WHERE status IN ('timeout', 'out_of_memory', 'cancelled')
    OR (status = 'solved' AND NOT complete AND NOT optimal AND error IS NULL)
"""
# Nothing tells whether these looked at the clock, or ran with another plug-in's modules.
NEVER_REUSE_OLD_PLUGIN_RUNS = """
UPDATE runs SET complete = (1 = 0) WHERE complete AND solver_id IN (SELECT id FROM solvers WHERE plugin)
"""
NAME_OLD_BATCHES = "UPDATE batches SET uid = (SELECT token FROM identity) || '-' || id"


def upgrade() -> None:
    op.create_table(
        "sign_ins",
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("digest", name="pk_sign_ins"),
    )
    op.create_table(
        "improvements",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("run_id", INTEGER, nullable=False),
        sa.Column("seconds", sa.Double(), nullable=False),
        sa.Column("length", INTEGER, nullable=True),
        sa.Column("lower_bound", INTEGER, nullable=True),
        sa.Column("lease", INTEGER, nullable=True),
        sa.PrimaryKeyConstraint("id", name="pk_improvements"),
    )
    op.create_index("ix_improvements_run", "improvements", ["run_id", "id"])

    _create_parts()

    op.add_column("batches", sa.Column("uid", sa.Text(), nullable=True))
    op.add_column("batches", sa.Column("request", sa.JSON(none_as_null=True), nullable=True))
    op.add_column("batches", sa.Column("clock", sa.Text(), nullable=False, server_default="wall"))
    op.add_column("batches", sa.Column("stopped_by", sa.Text(), nullable=True))
    op.add_column("batches", sa.Column("backlog", sa.JSON(none_as_null=True), nullable=True))
    op.add_column("batches", sa.Column("backlog_runs", INTEGER, nullable=False, server_default="0"))
    op.add_column("batches", sa.Column("slots", sa.JSON(), nullable=False, server_default="1"))
    op.execute(NAME_OLD_BATCHES)
    op.create_index("ix_batches_uid", "batches", ["uid"], unique=True)
    op.drop_index("ix_batches_finished_at", "batches")
    op.create_index("ix_batches_open", "batches", ["finished_at", "priority", "id"])

    op.add_column("sources", sa.Column("warnings", sa.Text(), nullable=True))
    op.add_column("workers", sa.Column("tables", sa.JSON(), nullable=False, server_default="[]"))

    op.add_column("runs", sa.Column("stopped_by", sa.Text(), nullable=True))
    op.add_column("runs", sa.Column("memory_share", INTEGER, nullable=True))
    op.add_column("runs", sa.Column("earlier_workers", sa.Text(), nullable=True))
    op.execute(WHAT_STOPPED_OLD_RUNS)
    op.execute(NEVER_REUSE_OLD_PLUGIN_RUNS)

    if op.get_bind().dialect.name == "sqlite":
        op.execute("DROP VIEW results")
        op.execute(RESULTS_VIEW)
    else:
        # Users' own views and grants depend on this one, so it is not dropped.
        op.execute(RESULTS_VIEW.replace("CREATE", "CREATE OR REPLACE"))


def _create_parts() -> None:
    op.create_table(
        "splits",
        sa.Column("run_id", INTEGER, nullable=False, autoincrement=False),
        sa.Column("batch_id", INTEGER, nullable=False),
        sa.Column("required_table", sa.Text(), nullable=True),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("seconds", sa.Double(), nullable=False),
        sa.Column("iteration_began", sa.Double(), nullable=False),
        sa.Column("nodes", INTEGER, nullable=False),
        sa.Column("expected_nodes", INTEGER, nullable=True),
        sa.Column("ending", sa.Text(), nullable=True),
        sa.Column("held", INTEGER, nullable=False, server_default="0"),
        sa.Column("waiting", INTEGER, nullable=False, server_default="0"),
        sa.Column("free", INTEGER, nullable=False, server_default="0"),
        sa.PrimaryKeyConstraint("run_id", name="pk_splits"),
    )
    op.create_index("ix_splits_batch", "splits", ["batch_id", "run_id"])
    op.create_table(
        "parts",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("batch_id", INTEGER, nullable=False),
        sa.Column("run_id", INTEGER, nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("attempts", INTEGER, nullable=False, server_default="0"),
        sa.Column("lease", INTEGER, nullable=True),
        sa.Column("lease_expires_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("worker_id", INTEGER, nullable=True),
        sa.Column("began", sa.Double(), nullable=True),
        sa.Column("cpu_seconds", sa.Double(), nullable=True),
        sa.Column("work", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_parts"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_parts_run", "parts", ["run_id", "id"])
    op.create_index("ix_parts_lease", "parts", ["lease"])
