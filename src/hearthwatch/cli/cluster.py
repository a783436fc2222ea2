"""`hearthwatch cluster`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from hearthwatch.cli.common import start_logging
from hearthwatch.cluster import PORT, Address, require_dask
from hearthwatch.model.errors import InputError

app = typer.Typer(no_args_is_help=True, help="Run a Dask scheduler and workers.")

Scheduler = Annotated[
    str | None,
    typer.Option(
        "--scheduler",
        metavar="ADDRESS",
        envvar="HEARTHWATCH_SCHEDULER",
        help="A Dask scheduler, such as tcp://127.0.0.1:8786, whose workers do the analysis.",
    ),
]
Tls = Annotated[
    Path | None,
    typer.Option(
        "--cluster-tls",
        metavar="FOLDER",
        envvar="HEARTHWATCH_CLUSTER_TLS",
        help="Holds ca.pem, cert.pem and key.pem, for TLS within the cluster. Any address but loopback needs it.",
    ),
]
_Db = Annotated[
    str | None,
    typer.Option(
        "--db", metavar="URL", envvar="HEARTHWATCH_DB", help="The service's PostgreSQL. Without it, they run no steps."
    ),
]
_Port = Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="The port to listen on; 0 for any.")]


@app.command()
def local(
    db: _Db = None,
    workers: Annotated[int, typer.Option(metavar="N", min=1, max=256, help="Each uses one core.")] = 2,
    port: _Port = PORT,
) -> None:
    """Run a scheduler and its workers, which only this machine can reach."""
    _prepare(db)
    from hearthwatch.service.cluster.nodes import run_scheduler

    run_scheduler(Address("tcp", "127.0.0.1", port), workers)


@app.command()
def scheduler(
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="The address to listen on.")] = "127.0.0.1",
    port: _Port = PORT,
    tls: Tls = None,
) -> None:
    """Run a scheduler alone. It holds nothing, so it can be restarted at any time."""
    address = Address.parse(f"[{host}]:{port}" if ":" in host else f"{host}:{port}", tls)
    _prepare(None)
    from hearthwatch.service.cluster.nodes import run_scheduler

    run_scheduler(address)


@app.command()
def worker(
    scheduler: Scheduler = None,
    db: _Db = None,
    host: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="The address to listen on. By default, the one that faces the scheduler."),
    ] = None,
    port: _Port = 0,
    tls: Tls = None,
) -> None:
    """Run one worker, which uses one core. It joins its scheduler whenever that is there."""
    address = Address.parse(scheduler or "127.0.0.1", tls)
    address.check_host(host or address.host)
    address.security()
    _prepare(db)
    from hearthwatch.service.cluster.nodes import run_worker

    run_worker(address, host, port)


def require_postgresql(db: str | None) -> str:
    from hearthwatch.store.database import is_url

    if not db or not is_url(db):
        raise InputError("A cluster cannot share a SQLite file. Give --db a URL such as postgresql://user@host/name.")
    return db


def _prepare(db: str | None) -> None:
    """Checks the database and changes nothing in it. Workers find its URL in their environment."""
    require_dask()
    for name in ("OMP_NUM_THREADS", "POLARS_MAX_THREADS"):
        os.environ.setdefault(name, "1")
    start_logging()
    if db:
        from hearthwatch.store.database import Database

        Database(require_postgresql(db), migrates=False).close()
        os.environ["HEARTHWATCH_DB"] = db
