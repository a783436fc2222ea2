"""Two API processes, a scheduler, two workers and PostgreSQL under load, with each part killed or frozen in turn."""

import itertools
import random
import re
import threading
import time
import zlib
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress

import psutil
from clustered import Part, is_listening
from live import Clock, Household, eventually, free_port
from served import Client
from sqlalchemy import text
from support import ZONE, ended_lately, routine

from hearthwatch.cluster import Address, connect
from hearthwatch.model.errors import StoreError
from hearthwatch.service.hub import Hub
from hearthwatch.service.rights import tokens
from hearthwatch.service.rows import Row
from hearthwatch.store import people, schema
from hearthwatch.store.chunks import readings
from hearthwatch.store.database import WORKER, Database

ROOMS = ("Kitchen", "Lounge", "Hallway", "Bathroom")
PATIENCE = 180  # seconds; only there to end a run that would hang
_LOCKING = text(
    "SELECT client_port FROM pg_stat_activity WHERE application_name = :name"
    " AND backend_xid IS NOT NULL AND state = 'idle in transaction'"
).bindparams(name=WORKER)
_HAS_THE_STEPS = text(
    "SELECT client_port FROM pg_locks JOIN pg_stat_activity USING (pid) WHERE locktype = 'advisory' AND objid = :key"
).bindparams(key=zlib.crc32(b"steps") >> 1)


class Sender(threading.Thread):
    """One simulated home. It sends each batch again, to the other API process, until it is acknowledged."""

    def __init__(self, home, ports, every):
        super().__init__(daemon=True)
        with home.db.write() as connection:
            token = tokens.add(connection, home.person, "", time.time()).token
        self.home, self.every, self.random = home, every, random.Random(home.person.id)
        self.clients = [Client(port, token, timeout=10) for port in self.random.sample(ports, len(ports))]
        self.batches, self.alarms, self.wants_alarm, self.stopping = [], 0, False, False

    def run(self):
        while not self.stopping:
            now = round(time.time(), 6)
            late = 600 if self.random.random() < 0.02 else 0
            size = self.random.choice([1, 1, 1, 1, 5, 50])
            rows = [(round(now - late - n / 1e5, 6), self.random.choice(ROOMS), None) for n in range(size)]
            if self.wants_alarm or self.random.random() < self.every / 10:
                rows += [(now, "Smoke Alarm", 1), (round(now + 1e-5, 6), "Smoke Alarm", 0)]
                self.alarms, self.wants_alarm = self.alarms + 1, False
            self.send(rows)
            time.sleep(self.random.uniform(0.5, 1.5) * self.every)

    def send(self, rows):
        now, body = time.time(), [{"time": at, "sensor": name, "value": value} for at, name, value in rows]
        while self.clients[0].send(body) != 200:
            self.clients.reverse()
            time.sleep(0.2)
        self.batches.append((now, rows))


class Trial:
    """Each disturbance gives the seconds until a new alarm from every home has reached its carer."""

    def __init__(self, server, hook, homes, every, log=None):
        self.server, self.hook, self.cut_short, self.refused_in = server, hook, Counter(), []
        url, port, self.ports = f"{server.url}/postgres", free_port(), [free_port(), free_port()]
        self.address = f"tcp://127.0.0.1:{port}"
        settings = {"HEARTHWATCH_DB": url, "HEARTHWATCH_SCHEDULER": self.address, "log": log}
        with ExitStack() as self._parts:
            self.db = self._parts.enter_context(Database(url))
            self.scheduler = self._parts.enter_context(Part("cluster", "scheduler", "--port", port, log=log))
            self.workers = [self._parts.enter_context(Part("cluster", "worker", **settings)) for _ in range(2)]
            eventually(lambda: is_listening(port), PATIENCE)
            self.apis = [self._parts.enter_context(Part("serve", "--port", one, **settings)) for one in self.ports]
            self.senders, self.silent = [self._home(every) for _ in range(homes)], []
            self._parts = self._parts.pop_all()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for sender in self.senders:
            sender.stopping = True
        self._parts.close()

    def begin(self):
        for sender in self.senders:
            sender.start()
        self.resumed()
        eventually(lambda: self.health() == [200, 200], PATIENCE)

    def health(self):
        return [Client(port).ask("/healthz")[0] for port in self.ports]

    def resumed(self):
        began = time.monotonic()
        wanted = [sender.alarms + 1 for sender in self.senders]
        for sender in self.senders:
            sender.wants_alarm = True
        for sender, count in zip(self.senders, wanted, strict=True):
            eventually(lambda: len(set(self.told(sender))) >= count, PATIENCE)  # noqa: B023
        return time.monotonic() - began

    def told(self, sender):
        """The id in each first message about an alert."""
        theirs = (one for one in self.hook.received if one["title"] == f"URGENT: {sender.home.person.name}")
        return [re.search(r"acknowledge (\w+)", one["message"])[1] for one in theirs]

    def kill_a_worker(self):
        """The other takes its people."""
        with self._a_collapse():
            self.workers[0].kill()
        seconds = self.resumed()
        self.workers[0].start()
        return seconds

    def kill_the_scheduler(self):
        with self._a_collapse():
            self.scheduler.kill()
        eventually(lambda: self.health() == [503, 503], PATIENCE)
        self.scheduler.start()
        return self.resumed()

    def kill_an_api_process(self):
        """It is the one that gives the workers their turns, and the other takes over."""
        api = eventually(lambda: self._owner(_HAS_THE_STEPS, self.apis), PATIENCE)
        with self._a_collapse():
            api.kill()
        self._note_cut_short()
        seconds = self.resumed()
        api.start()
        eventually(lambda: all(self.health()), PATIENCE)
        return seconds

    def freeze_an_api_process(self):
        api = eventually(lambda: self._owner(_HAS_THE_STEPS, self.apis), PATIENCE)
        with _frozen([psutil.Process(api.process.pid)]):
            self._note_cut_short()
            return self.resumed()

    def freeze_the_scheduler(self):
        with _frozen([psutil.Process(self.scheduler.process.pid)]):
            eventually(lambda: self.health() == [503, 503], PATIENCE)
        return self.resumed()

    def keep_workers_busy(self, seconds=8):
        """With tasks in plain Python, which contend for the interpreter's lock."""
        spin = f"import time\nuntil = time.time() + {seconds}\nwhile time.time() < until: pass"
        with connect(Address.parse(self.address)) as dask:
            tasks = dask.map(exec, [spin] * 2, [{}] * 2, pure=False)
            time.sleep(1)
            seconds = self.resumed()
            dask.gather(tasks)
        return seconds

    def flood(self, connections=100):
        """One home sends as fast as it can, over many connections to each API process."""
        token, is_over = self._home(0).clients[0].token, threading.Event()

        def send(port):
            client = Client(port, token)
            while not is_over.is_set():
                client.send([{"time": time.time(), "sensor": "Kitchen"}])

        with ThreadPoolExecutor(2 * connections) as threads:
            threads.map(send, self.ports * connections)
            time.sleep(2)
            try:
                return self.resumed()
            finally:
                is_over.set()

    def kill_postgresql(self, away_for=1.0):
        with self._a_collapse():
            self.server.kill()
        self._try_sending(away_for)
        self.server.start()
        return self.resumed()

    def freeze_postgresql(self, away_for):
        with _frozen(self.server.processes()):
            self._try_sending(away_for)
        return self.resumed()

    def freeze_a_worker(self):
        """While it holds a lock, and it stays frozen until the other has done the work."""
        for worker in itertools.islice(itertools.cycle(self.workers), 20_000):
            time.sleep(random.random() / 50)
            with _frozen([psutil.Process(worker.process.pid)]):
                time.sleep(0.005)
                if self._owner(_LOCKING, [worker]):
                    return self.resumed()
        raise AssertionError("no worker was caught with a lock")

    def check(self, reference):
        """Against one hub with no cluster, given the same batches on time. Gives counts of what was compared."""
        self.resumed()
        for sender in self.senders:
            sender.stopping = True
            sender.join()
        everyone, rows_of = self.senders + self.silent, self.senders[0].home.rows
        eventually(lambda: all(row.due_at and row.unsettled is None for row in rows_of(schema.monitors)), PATIENCE)
        eventually(lambda: not any(row.due_at for row in rows_of(schema.outbox)), PATIENCE)
        counts = Counter()
        for sender in everyone:
            acknowledged = sorted({(round(at * 1e6), name) for _, rows in sender.batches for at, name, _ in rows})
            assert _stored(self.db, sender.home.person) == acknowledged
            alerts = _alerts(self.db, sender.home.person)
            assert alerts == _alerts(reference, _replayed(reference, sender))
            told, urgent = Counter(self.told(sender)), [alert for alert in alerts if alert[2] == "urgent"]
            assert len(told) == len(urgent) == (sender.alarms or 1)
            assert all(1 <= told[alert[0]] <= 1 + self.cut_short[alert[0]] for alert in urgent)
            counts.update(readings=len(acknowledged), alerts=len(alerts), repeated=told.total() - len(told))
        return counts

    def _note_cut_short(self):
        rows = self.senders[0].home.rows(schema.outbox)
        self.cut_short.update(row.alert_id for row in rows if (row.kind, row.state) == ("alert", "sending"))

    def _home(self, every, zone=ZONE):
        name = f"Home {len(_everyone(self.db))} (simulated)"
        home = Household(self.db, name, time.time(), zone)
        home.carer(f"Carer of {name}", self.hook.url(home.person.id), digest=None)
        return Sender(home, self.ports, every)

    @contextmanager
    def _a_collapse(self):
        """A home uploads three weeks that end in a long silence, so days are being closed as the part dies."""
        rows, zone = ended_lately(routine(21), time.time())
        self.silent.append(sender := self._home(0, zone))
        sender.send([(round(at, 3), name, None) for at, name, _ in rows if name in ROOMS])
        time.sleep(random.random() / 4)
        yield

    def _try_sending(self, seconds):
        until, (at, name, value) = time.monotonic() + seconds, self.senders[0].batches[0][1][0]
        while (began := time.monotonic()) < until:
            client = Client(self.ports[0], self.senders[0].clients[0].token)
            assert client.send([{"time": at, "sensor": name, "value": value}]) == 503
            self.refused_in.append(time.monotonic() - began)
            assert self.health() == [503, 503]
            time.sleep(0.3)

    def _owner(self, query, parts):
        """The part whose connection to the database the query finds."""
        with suppress(StoreError), self.db.read() as connection:
            ports = set(connection.scalars(query))
            for part in parts if ports else ():
                if ports & {one.laddr.port for one in psutil.Process(part.process.pid).net_connections()}:
                    return part
        return None


@contextmanager
def _frozen(processes):
    try:
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process.suspend()
        yield
    finally:
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process.resume()


def _everyone(db):
    with db.read() as connection:
        return people.everyone(connection)


def _stored(db, person):
    with db.read() as connection:
        block = readings.between(connection, person.id, 0, 2**52, readings.ENDLESS)
    return sorted(zip(block.micros.tolist(), (block.names[n] for n in block.sensor), strict=True))


def _alerts(db, person):
    with db.read() as connection:
        rows = connection.execute(schema.alerts.select().where(schema.alerts.c.person_id == person.id))
        return sorted((row.id, row.topic, row.level, row.raised_at, row.closed_at, row.lines) for row in rows)


def _replayed(db, sender):
    clock = Clock(sender.batches[0][0])
    with db.write() as connection:
        person = people.add(connection, sender.home.person.name, sender.home.person.zone, clock.now)
    hub = Hub(db, clock, notices_downtime=False)
    for number, (clock.now, rows) in enumerate(sender.batches):
        hub.receive(person, [Row(*row) for row in rows])
        if number % 10 == 0:
            hub.settle()
    for _ in range(2):
        clock.now = max(clock.now + 10, time.time())
        hub.settle()
    return person
