"""The tables. A change here needs a migration, and a new `models.db.schema.REVISION`."""

import secrets
from dataclasses import fields
from datetime import datetime
from typing import Any, ClassVar

from sqlalchemy import JSON, BigInteger, Double, ForeignKey, Index, Integer, MetaData, Text, false, text
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column

from puzzlemill.core.solving.result import Result
from puzzlemill.models.clock import UtcDateTime

HAS_PROOF = "lower_bound IS NOT NULL OR optimal OR status = 'unsolvable'"
"""SQLite uses the index of these runs only for a query that has the same words."""
_NEVER_REUSE_IDS = {"sqlite_autoincrement": True}


class Base(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "uq": "uq_%(table_name)s_%(column_0_name)s",
        }
    )
    type_annotation_map: ClassVar[dict[Any, Any]] = {
        int: BigInteger().with_variant(Integer, "sqlite"),
        float: Double,
        str: Text,
        datetime: UtcDateTime,
        list[str]: JSON,
        dict[str, Any]: JSON(none_as_null=True),
    }


class IdentityRow(Base):
    """One row, by which a worker can tell that a message is about another database."""

    __tablename__ = "identity"

    token: Mapped[str] = mapped_column(primary_key=True)


class PuzzleRow(Base):
    """A board's geometry, goal and rules, in its family's canonical form."""

    __tablename__ = "puzzles"

    id: Mapped[int] = mapped_column(primary_key=True)
    digest: Mapped[str] = mapped_column(unique=True)
    family: Mapped[str]
    size: Mapped[str]
    goal: Mapped[str]
    content: Mapped[str]


class SolverRow(Base):
    """An algorithm on one family, with its parameters settled."""

    __tablename__ = "solvers"

    id: Mapped[int] = mapped_column(primary_key=True)
    digest: Mapped[str] = mapped_column(unique=True)
    family: Mapped[str]
    name: Mapped[str]
    params: Mapped[str]
    """A JSON object."""
    spec: Mapped[str]
    """As users write it, with the parameters that are not at their defaults."""
    version: Mapped[str]
    """For a plug-in, the hash of its code."""
    randomised: Mapped[bool]
    plugin: Mapped[bool]
    """Whether any of the next three is set. Each is `name@version` if a user wrote that part."""
    algorithm_plugin: Mapped[str | None]
    family_plugin: Mapped[str | None]
    heuristic_plugin: Mapped[str | None]
    resumes: Mapped[bool] = mapped_column(server_default=false())


class BatchRow(Base):
    """The runs of one submission. Nothing reads a batch, or its runs, until it has `submitted_at`."""

    __tablename__ = "batches"
    __table_args__ = (
        Index("ix_batches_open", "finished_at", "priority", "id"),
        Index("ix_batches_uid", "uid", unique=True),
        _NEVER_REUSE_IDS,
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str | None]
    queue: Mapped[str]
    priority: Mapped[int]
    time_limit: Mapped[float]
    memory_limit: Mapped[int | None]
    """None leaves it to each worker's fair share."""
    target: Mapped[int | None]
    sources: Mapped[int]
    runs: Mapped[int]
    version: Mapped[str]
    """Of the program that submitted it."""
    created_at: Mapped[datetime]
    submitted_at: Mapped[datetime | None]
    stop_at: Mapped[datetime | None]
    """When its budget ends, or when it was cancelled."""
    finished_at: Mapped[datetime | None]
    uid: Mapped[str | None] = mapped_column(default=lambda: secrets.token_hex(16))
    """The same in every database that the batch is copied to."""
    request: Mapped[dict[str, Any] | None]
    """What was asked, as `Request.to_row` gives it. Every batch has one."""
    clock: Mapped[str] = mapped_column(server_default="wall")
    """What `time_limit` counts: `wall` or `cpu`."""
    stopped_by: Mapped[str | None]
    """What `stop_at` is the time of: `budget` or `cancel`."""
    backlog: Mapped[dict[str, Any] | None]
    """The restarts that have no rows yet; see `scheduler.backlog`."""
    backlog_runs: Mapped[int] = mapped_column(server_default="0")
    """How many of those may still run. Any other run that has no row was cancelled."""
    slots: Mapped[int | str] = mapped_column(JSON, server_default="1")
    """How many one run may use, or `all`."""
    takes_turns: Mapped[bool] = mapped_column(default=True, server_default=false())
    """Whether its solvers meet the puzzles in changing orders. Only then are their times tested against each other."""
    node_limit: Mapped[int | str | None] = mapped_column(JSON(none_as_null=True))
    """The most expansions of one run, or `luby:N`."""
    seed: Mapped[int] = mapped_column(server_default="0")
    """Of the restart with which Luby's sequence begins. It is 0 in the batches of earlier releases."""


class BatchSolverRow(Base):
    """Which solvers a batch needs, so that a worker can tell whether it has them."""

    __tablename__ = "batch_solvers"

    batch_id: Mapped[int] = mapped_column(ForeignKey("batches.id"), primary_key=True)
    solver_id: Mapped[int] = mapped_column(ForeignKey("solvers.id"), primary_key=True)


class SourceRow(Base):
    """One place that a puzzle was read from."""

    __tablename__ = "sources"
    __table_args__ = (Index("ix_sources_batch", "batch_id", "id"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    batch_id: Mapped[int] = mapped_column(ForeignKey("batches.id"))
    puzzle_id: Mapped[int]
    """No foreign key: puzzles are never deleted, and the check would lock, and so write, each one's row."""
    path: Mapped[str]
    number: Mapped[int]
    """The puzzle's place in the file, from 1."""
    name: Mapped[str | None]
    format: Mapped[str]
    labels: Mapped[str]
    """The file's own names and conventions; see `Rules.labels`."""
    warnings: Mapped[str | None]
    """What reading assumed or dropped, as a JSON list."""


class WorkerRow(Base):
    """One life of a Celery worker or of a local pool."""

    __tablename__ = "workers"

    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str]
    host: Mapped[str]
    processor: Mapped[str]
    version: Mapped[str]
    slots: Mapped[int]
    queues: Mapped[list[str]]
    """Empty for a local pool."""
    plugins: Mapped[list[str]]
    """Each as name@version."""
    tables: Mapped[list[str]] = mapped_column(server_default="[]")
    """The names of those in its machine's cache."""
    started_at: Mapped[datetime]
    alive_until: Mapped[datetime]


class SignInRow(Base):
    """A browser that is signed in to the web page. Signing out deletes the row, which voids any copy of the cookie."""

    __tablename__ = "sign_ins"

    digest: Mapped[str] = mapped_column(primary_key=True)
    """The hash of the secret in its cookie."""
    expires_at: Mapped[datetime]


class RunRow(Base):
    """One solver on one puzzle with one seed, and its result.

    Only `batch_id` has a foreign key: the other ids are written together with the rows that they name, and checking
    four more keys would double the cost of storing a run.
    """

    __tablename__ = "runs"
    # The migrations give PostgreSQL the same conditions. Naming them here would make every command load its dialect.
    __table_args__ = (
        Index("ix_runs_queue", "batch_id", "status", "position"),
        Index("ix_runs_reuse", "puzzle_id", "solver_id", "seed", sqlite_where=text("complete = 1")),
        Index("ix_runs_length", "puzzle_id", "length", sqlite_where=text("length IS NOT NULL")),
        Index("ix_runs_proofs", "puzzle_id", sqlite_where=text(HAS_PROOF)),
        Index("ix_runs_errors", "batch_id", sqlite_where=text("error IS NOT NULL")),
        Index("ix_runs_copies", "reused_from", sqlite_where=text("reused_from IS NOT NULL")),
        _NEVER_REUSE_IDS,
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    batch_id: Mapped[int] = mapped_column(ForeignKey("batches.id"))
    position: Mapped[int]
    """Its place in the batch's queue."""
    source_id: Mapped[int]
    puzzle_id: Mapped[int]
    solver_id: Mapped[int]
    seed: Mapped[int]
    """0 if the solver takes none."""
    status: Mapped[str]
    attempts: Mapped[int]
    lease: Mapped[int | None]
    """A random number that only the holder of the claim knows."""
    lease_expires_at: Mapped[datetime | None]
    worker_id: Mapped[int | None]
    finished_at: Mapped[datetime | None]
    reused_from: Mapped[int | None]
    """The run that did the work, if this one copies its result."""
    complete: Mapped[bool | None]
    length: Mapped[int | None]
    optimal: Mapped[bool | None]
    lower_bound: Mapped[int | None]
    expanded: Mapped[int | None]
    generated: Mapped[int | None]
    solve_seconds: Mapped[float | None]
    cpu_seconds: Mapped[float | None]
    peak_memory_bytes: Mapped[int | None]
    error: Mapped[str | None]
    details: Mapped[str | None]
    """A JSON object."""
    moves: Mapped[str | None]
    """Canonical moves, separated by spaces. With `length` and `lower_bound`, the best so far of an unfinished run."""
    stopped_by: Mapped[str | None]
    """`time`, `memory`, `cancel`, `budget` or `target`, unless the solver ended by itself."""
    memory_share: Mapped[int | None]
    """The memory limit that its worker gave it, if the batch sets none."""
    earlier_workers: Mapped[str | None]
    """The names of those that worked on it before `worker_id`, separated by spaces."""


class ImprovementRow(Base):
    """A shorter solution or a higher bound, found during a run. Short runs have none."""

    __tablename__ = "improvements"
    __table_args__ = (Index("ix_improvements_run", "run_id", "id"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    run_id: Mapped[int]
    seconds: Mapped[float]
    """On the run's clock."""
    length: Mapped[int | None]
    lower_bound: Mapped[int | None]
    lease: Mapped[int | None]
    """Of the attempt that found it, which replaces its own rows as it thins them."""
    cpu_seconds: Mapped[float | None]


class SplitRow(Base):
    """A run that has been cut into parts. If it ends without an answer, these rows stay for `retry --unproved`."""

    __tablename__ = "splits"
    __table_args__ = (Index("ix_splits_batch", "batch_id", "run_id"),)

    run_id: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    batch_id: Mapped[int]
    required_table: Mapped[str | None]
    state: Mapped[str]
    """JSON: what the solver needs to combine the iteration."""
    seconds: Mapped[float]
    """The run's clock: the latest end of a part. It stands still while no slot works, and goes on in a retry."""
    iteration_began: Mapped[float]
    nodes: Mapped[int]
    """Generated in this iteration."""
    expected_nodes: Mapped[int | None]
    ending: Mapped[str | None]
    """The status that the run gets when its slots have stopped."""
    held: Mapped[int] = mapped_column(server_default="0")
    waiting: Mapped[int] = mapped_column(server_default="0")
    free: Mapped[int] = mapped_column(server_default="0")
    """How many of the waiting parts may be claimed now."""
    earlier_cpu_seconds: Mapped[float] = mapped_column(server_default="0")
    """What the runs that this one goes on from had used. With the run's own, it dates an improvement."""


class PartRow(Base):
    """A piece of a split run that is still to be done. Its row goes when it is."""

    __tablename__ = "parts"
    __table_args__ = (
        Index("ix_parts_run", "run_id", "id"),
        Index("ix_parts_lease", "lease"),
        _NEVER_REUSE_IDS,
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    batch_id: Mapped[int]
    run_id: Mapped[int]
    kind: Mapped[str]
    attempts: Mapped[int] = mapped_column(server_default="0")
    lease: Mapped[int | None]
    lease_expires_at: Mapped[datetime | None]
    worker_id: Mapped[int | None]
    began: Mapped[float | None]
    """When it was claimed, on the run's clock."""
    cpu_seconds: Mapped[float | None]
    """What its holder has used so far, under a limit on CPU time."""
    work: Mapped[str]
    """JSON, in the solver's own terms."""


RESULT_COLUMNS = (*(field.name for field in fields(Result)), "length")
"""The columns of `runs` that a solver's result fills."""
