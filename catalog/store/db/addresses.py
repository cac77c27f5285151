"""From the text of a URL to a database's address. No message repeats it: it may hold a password."""

import re
from itertools import cycle
from pathlib import Path
from typing import Any

from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from catalog.model.errors import BadInput

URL_VARIABLE = "OPCAT_DATABASE_URL"
_FORMS = "postgresql://USER:PASSWORD@HOST/NAME or sqlite:///FILE"
POSTGRES = URL.create("postgresql+psycopg")


def sqlite_file(url: URL) -> Path | None:
    is_plain = url.get_backend_name() == "sqlite" and "uri" not in url.query
    return Path(str(url.database)) if is_plain else None


def libpq_keywords(url: URL) -> dict[str, Any]:
    return {**url.translate_connect_args(username="user", database="dbname"), **url.query}


def public_name(url: URL) -> str:
    """Built from parts, since a password can also hide in the query string."""
    if url.get_backend_name() == "sqlite":
        return URL.create("sqlite", database=url.database).render_as_string()
    keywords = libpq_keywords(url)
    hosts, ports = (str(keywords.get(key, "")).split(",") for key in ("host", "port"))
    hosts = [f"[{host}]" if ":" in host else host.replace("/", "%2F") for host in hosts]
    places = (f"{host}:{port}".removesuffix(":") for host, port in zip(hosts, cycle(ports)))
    return f"postgresql://{','.join(places)}/{keywords.get('dbname', '')}"


def parse_address(text: str) -> URL:
    scheme, separator, rest = text.partition("://")
    if not separator or not re.fullmatch(r"[\w+]+", scheme):
        raise not_a_url()
    kind = scheme.partition("+")[0]
    if kind not in ("sqlite", "postgresql", "postgres"):
        raise BadInput(f"{URL_VARIABLE} names a database that opcat cannot use; write {_FORMS}")
    try:
        return _sqlite(text) if kind == "sqlite" else _postgres(f"postgresql://{rest}")
    except (ArgumentError, ValueError):
        raise not_a_url() from None


def not_a_url() -> BadInput:
    return BadInput(f"{URL_VARIABLE} is not a database URL; write {_FORMS}")


def _sqlite(text: str) -> URL:
    url = make_url(text)
    if url.database in (None, "", ":memory:"):
        raise BadInput(f"{URL_VARIABLE} names no file; write sqlite:///FILE")
    return url.set(drivername="sqlite")


def _postgres(text: str) -> URL:
    keywords = _read_by_sqlalchemy(text) or _read_by_libpq(text)
    places = f"{keywords.get('host')}{keywords.get('port')}{keywords.get('dbname')}"
    if "@" in places or (re.match(r"[^/]*//[^:/]*:[^@]+@", text) and text.count("@") > 1):
        raise BadInput(f"{URL_VARIABLE} has a stray @; percent-encode @ and / in a password")
    if not re.fullmatch(r"[0-9,]*", str(keywords.get("port", ""))):
        raise not_a_url()
    return POSTGRES.set(query={key: str(value) for key, value in keywords.items()})


def _read_by_sqlalchemy(text: str) -> dict[str, Any] | None:
    """It forgives more in a password than libpq, but takes a list or a folder for one host."""
    try:
        url = make_url(text)
        _, keywords = POSTGRES.get_dialect()().create_connect_args(url)
    except (ArgumentError, ValueError):
        return None
    keywords.pop("context", None)  # psycopg's own
    return None if re.search(r"[,%]|\]:", url.host or "") else dict(keywords)


def _read_by_libpq(text: str) -> dict[str, Any]:
    import psycopg

    try:
        return psycopg.conninfo.conninfo_to_dict(text)
    except psycopg.ProgrammingError:
        raise not_a_url() from None
