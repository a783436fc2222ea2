"""`hearthwatch serve`."""

from pathlib import Path
from typing import Annotated

import typer

from hearthwatch.cli.cluster import Scheduler, Tls, require_postgresql
from hearthwatch.cli.common import Db, open_db, start_logging
from hearthwatch.cluster import Address, connect
from hearthwatch.model.errors import ClusterError, InputError
from hearthwatch.model.urls import check_url

PORT = 8350
IDLE_LIMIT = 20.0  # seconds, after which PostgreSQL takes back the locks of a process that has frozen


def serve(
    db: Db = None,
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="The port to listen on.")] = PORT,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="The address to listen on. By default only this machine can connect.")
    ] = "127.0.0.1",
    public_url: Annotated[
        str | None,
        typer.Option(
            metavar="URL",
            envvar="HEARTHWATCH_PUBLIC_URL",
            help="Where carers' phones reach this service. Messages then hold a link to acknowledge with.",
        ),
    ] = None,
    heartbeat_url: Annotated[
        str | None,
        typer.Option(
            metavar="URL",
            envvar="HEARTHWATCH_HEARTBEAT_URL",
            help="Fetched each minute while all is well, for an outside service that notices when it stops.",
        ),
    ] = None,
    weather_url: Annotated[
        str | None,
        typer.Option(
            metavar="URL",
            envvar="HEARTHWATCH_WEATHER_URL",
            help="Another address for Open-Meteo's forecast API. It is asked only for those whose weather is on.",
        ),
    ] = None,
    tls_cert: Annotated[Path | None, typer.Option(metavar="FILE", help="A certificate, to serve HTTPS.")] = None,
    tls_key: Annotated[Path | None, typer.Option(metavar="FILE", help="Its private key.")] = None,
    scheduler: Scheduler = None,
    cluster_tls: Tls = None,
) -> None:
    """Take readings as they come, watch over everyone in the database, and send messages."""
    check_url("--public-url", public_url)
    check_url("--heartbeat-url", heartbeat_url)
    check_url("--weather-url", weather_url)
    address = Address.parse(scheduler, cluster_tls) if scheduler else None
    start_logging()
    from hearthwatch.methods.compiled import interpret

    interpret()
    from hearthwatch.service.hub import Hub
    from hearthwatch.web.server import listen, run

    with listen(host, port) as listener:
        if address:
            _check_cluster(require_postgresql(db), address)
        with open_db(db, create=True, idle_seconds=IDLE_LIMIT) as database:
            hub = Hub(
                database, public_url=public_url, heartbeat_url=heartbeat_url, weather_url=weather_url, scheduler=address
            )
            run(hub, listener, tls_cert, tls_key, offers_set_up=True)


def _check_cluster(db: str, address: Address) -> None:
    """A scheduler that has run this database's steps before may only be away, and readings must be taken meanwhile."""
    from sqlalchemy import select

    from hearthwatch.store.database import REVISION, Database
    from hearthwatch.store.schema import hub

    address.security()
    with Database(db, migrates=False) as database, database.read() as connection:
        if database.found_revision == REVISION and connection.scalar(select(hub.c.scheduler)) == str(address):
            return
    try:
        connect(address).close()
    except ClusterError as error:
        raise InputError(str(error)) from error
