"""A throw-away PostgreSQL server, from the binaries on this machine."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
import uuid
from contextlib import contextmanager
from pathlib import Path

import psycopg
from sqlalchemy import make_url


def binaries():
    """The folder that holds initdb, or None."""
    on_path = shutil.which("initdb")
    if on_path:
        return Path(on_path).resolve().parent
    debian = Path("/usr/lib/postgresql").glob("*/bin/initdb")
    newest = max(debian, key=lambda path: float(path.parts[-3]), default=None)
    return newest and newest.parent


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Postgres:
    """A server on loopback, for use in `with`. With `primary`, a streaming replica of it."""

    def __init__(self, primary=None, durable=False):
        self.primary = primary
        self.fsync = "on" if durable else "off"
        self.port = free_port()
        self.url = f"postgresql://postgres@127.0.0.1:{self.port}/postgres"
        # PostgreSQL refuses to run as root.
        self.user = "nobody" if os.geteuid() == 0 else None

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="opcat-postgres-"))
        self.data = self.folder / "data"
        if self.user:
            shutil.chown(self.folder, self.user)
        if self.primary:
            self.run("pg_basebackup", "-d", self.primary.url, "-D", self.data, "-RN", "-c", "fast")
        else:
            self.run("initdb", "-D", self.data, "-U", "postgres", "-A", "trust", "-NE", "UTF8")
        self.start()
        return self

    def __exit__(self, *_):
        if (self.data / "postmaster.pid").exists():
            self.stop()
        shutil.rmtree(self.folder)

    def start(self):
        settings = f"-p {self.port} -h 127.0.0.1 -c unix_socket_directories={self.folder}"
        settings += f" -c fsync={self.fsync}"
        self.run("pg_ctl", "start", "-wD", self.data, "-l", self.folder / "log", "-o", settings)

    def stop(self, mode="immediate"):
        self.run("pg_ctl", "stop", "-wD", self.data, "-m", mode)

    def run(self, program, *arguments):
        done = subprocess.run(
            [binaries() / program, *arguments],
            user=self.user,
            cwd=self.folder,
            env={**os.environ, "LC_ALL": "C"},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout + done.stderr


def pgbouncer_binary():
    return shutil.which("pgbouncer") or shutil.which("pgbouncer", path="/usr/sbin")


@contextmanager
def pooled(server, database_url):
    """The URL of a database behind PgBouncer, whose clients all take turns in one session."""
    port, settings = free_port(), server.folder / "pgbouncer.ini"
    settings.write_text(
        f"[databases]\n* = host=127.0.0.1 port={server.port} user=postgres\n"
        f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
        "auth_type = any\npool_mode = transaction\ndefault_pool_size = 1\n"
    )
    with subprocess.Popen([pgbouncer_binary(), "--quiet", settings], user=server.user) as pooler:
        try:
            while not _listens(port):
                assert pooler.poll() is None, "PgBouncer did not start"
                time.sleep(0.02)
            yield make_url(database_url).set(port=port).render_as_string()
        finally:
            pooler.kill()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def new_database(server_url):
    """The URL of an empty database, which is dropped afterwards."""
    name = f"opcat_test_{uuid.uuid4().hex}"
    with psycopg.connect(server_url, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    try:
        yield make_url(server_url).set(database=name).render_as_string(hide_password=False)
    finally:
        with psycopg.connect(server_url, autocommit=True) as connection:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")
