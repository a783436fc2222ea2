"""A hub with a controlled clock, and real servers on loopback for it to talk to."""

import json
import socket
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from sqlalchemy import insert, select
from support import ZONE, at

from hearthwatch.service.audience import channels
from hearthwatch.service.hub import Hub
from hearthwatch.service.rights.access import COMMAND_LINE, Act, Role, Viewer, require
from hearthwatch.service.rows import Row
from hearthwatch.service.status import status_of
from hearthwatch.service.views import exports
from hearthwatch.store import alerts, people, schema
from hearthwatch.store.chunks import fixes


class Clock:
    def __init__(self, now):
        self.now = now

    def __call__(self):
        return self.now


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def eventually(check, seconds=30):
    """Gives the first true result. The limit is only there to end a test that would hang."""
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


class Loopback:
    """A server whose `answer` takes a request's path and body, and gives a status and a body."""

    def __init__(self):
        answer, headers = self.answer, []
        self.headers = headers  # of each request

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                headers.append(self.headers)
                status, body = answer(self.path, self.rfile.read(int(self.headers.get("Content-Length", 0))))
                self.send_response(status)
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

            do_GET = do_POST

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.address = f"127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()


class Forecasts(Loopback):
    """Answers as Open-Meteo does. Set `reply` to make it fail."""

    def __init__(self):
        super().__init__()
        self.url, self.asked = f"http://{self.address}/v1/forecast", []
        self.reply = 200, b'{"latitude":54.8,"current":{"interval":900,"temperature_2m":-4.5,"weather_code":73}}'

    def answer(self, path, _):
        self.asked.append(dict(parse_qsl(urlsplit(path).query)))
        return self.reply


class Webhook(Loopback):
    """Receives what Apprise's json:// sends. Set `status` to make it fail."""

    def __init__(self):
        super().__init__()
        self.received, self.status = [], 200

    def answer(self, path, body):
        if (status := self.status) == 200:
            self.received.append(json.loads(body or "{}") | {"to": path.strip("/")})
        return status, b""

    def url(self, to):
        return f"json://{self.address}/{to}"

    def titles(self, to=None):
        return [one["title"] for one in self.received if to in (None, one["to"]) and "Daily" not in one["title"]]


class Household:
    """One simulated person on a hub that is not started, so that the test says when things happen."""

    def __init__(self, db, name="Ada (simulated)", now=None, zone=ZONE, **options):
        self.db, self.clock = db, Clock(now or at(0, 0))
        with db.write() as connection:
            self.person = people.add(connection, name, zone, self.clock.now)
        self.hub = Hub(db, self.clock, **options)

    def restart(self, now):
        """The service was down until now."""
        self.hub.stop()  # or it would keep its duties until it is collected
        self.clock.now, self.hub = now, Hub(self.db, self.clock)
        self.hub.settle()

    def wait_until(self, now):
        """The service runs until then, stopping only when something is due."""
        while self.clock.now < now:
            with self.db.write() as connection:
                tables = (schema.monitors.c.due_at, schema.alerts.c.repeat_at, schema.outbox.c.due_at)
                times = [
                    time
                    for column in (*tables, schema.channels.c.digest_at)
                    for time in connection.scalars(select(column))
                ]
                self.clock.now = min([now, *(time for time in times if time and time > self.clock.now)])
            self.stay_up()
            self.hub.settle()

    def send(self, rows, source=""):
        """Rows of time, sensor and value, as they arrive now."""
        receipt = self.hub.receive(self.person, [Row(float(time), name, value) for time, name, value in rows], source)
        self.hub.settle()
        return receipt

    def live(self, rows):
        """Each row arrives on time."""
        for row in sorted(rows, key=lambda row: row[:2]):
            self.wait_until(row[0])
            self.send([row])

    def learn(self, rows):
        """They arrive at once, at the time of the last, with the service running."""
        self.clock.now = max(row[0] for row in rows)
        self.stay_up()
        self.send(rows)

    def stay_up(self):
        """The service has been running until now."""
        with self.db.write() as connection:
            connection.execute(schema.hub.update().values(alive_at=self.clock.now))

    def carer(self, name, url=None, level="daily", turn=1, role=Role.CARER, **preferences):
        with self.db.write() as connection:
            row = {"name": name, "key": name.lower(), "role": role, "created_at": self.clock.now}
            number = connection.execute(insert(schema.accounts).returning(schema.accounts.c.id), row).scalar_one()
            grant = {"level": level, "turn": turn, "granted_at": self.clock.now, "granted_by": "test"}
            connection.execute(insert(schema.grants), {"person_id": self.person.id, "account_id": number} | grant)
            if url:
                channels.add(connection, number, url, channels.Preferences(**preferences))
        return Viewer(number, name, role)

    def act(self, action, *arguments, by=COMMAND_LINE, **options):
        """Calls a function of `answers` or `marking` that takes a connection and an access."""
        with self.db.write() as connection:
            result = action(connection, require(connection, by, self.person.id, Act.SEE_ALERTS), *arguments, **options)
        self.hub.settle()
        return result

    def alerts(self, topic=None):
        with self.db.read() as connection:
            rows = alerts.between(connection, self.person.id, 0, 4e9)
        return [row for row in rows if topic in (None, row.topic) and row.level != "info"]

    def days(self):
        with self.db.read() as connection:
            return exports.days_between(
                connection, require(connection, COMMAND_LINE, self.person.id, Act.SEE_DAYS), 0, 10**6
            )

    def fixes(self):
        with self.db.read() as connection:
            return list(fixes.as_records(fixes.between(connection, self.person.id)))

    def status(self):
        with self.db.read() as connection:
            return status_of(connection, self.person, self.clock.now)

    def rows(self, table):
        with self.db.read() as connection:
            return connection.execute(select(table).order_by(*table.primary_key)).all()
