"""What a superuser, or someone with an editor and the hash recipe, can do to a log."""

import hashlib
import json

from catalog.store.db.triggers import install_triggers


def execute(database, *statements):
    with database.appending() as connection:
        for statement in statements:
            connection.exec_driver_sql(statement)


def switch_triggers_off(connection):
    for table in ("events", "definitions"):
        if connection.dialect.name == "sqlite":
            for name in ("update", "delete", "replace"):
                connection.exec_driver_sql(f"DROP TRIGGER {table}_refuse_{name}")
        else:
            connection.exec_driver_sql(f"ALTER TABLE {table} DISABLE TRIGGER ALL")


def tamper(database, *statements):
    """Runs statements, or calls on the connection, with the triggers off; then covers up."""
    with database.appending() as connection:
        switch_triggers_off(connection)
        for each in statements:
            each(connection) if callable(each) else connection.exec_driver_sql(each)
        install_triggers(connection)


def cut_after(database, position):
    """Leaves no trace."""
    tamper(
        database,
        *(
            f"DELETE FROM {t} WHERE position > {position}"
            for t in ("events", "acts", "op_states", "calls")
        ),
        f"DELETE FROM parameter_terms WHERE snapshot > {position}",
        "DELETE FROM definitions WHERE digest NOT IN "
        "(SELECT digest FROM op_states WHERE digest IS NOT NULL)",
    )


def spell(value):
    return json.dumps(value, sort_keys=True, separators=(",", ":"))


def digest_of(value):
    return hashlib.sha256(spell(value).encode()).hexdigest()


def forged(export, position, **fields):
    """An export with one event changed and every hash made right. A dict updates `data`."""
    lines = [json.loads(line) for line in export.splitlines()[1:]]
    event = next(e for line in lines if (e := line.get("event")) and e["position"] == position)
    if isinstance(fields.get("data"), dict):
        fields["data"] = event["data"] | fields["data"]
    event |= fields
    return _rehashed(lines)


def with_first_definition(export, body):
    """An export with its first definition swapped, and every digest and hash made right."""
    old = next(line for line in map(json.loads, export.splitlines()) if "digest" in line)
    export = export.replace(spell(old["definition"]), spell(body))
    export = export.replace(old["digest"], digest_of(body))
    return _rehashed([json.loads(line) for line in export.splitlines()[1:]])


def _rehashed(lines):
    previous = checkpoint = None
    for line in lines:
        if event := line.get("event"):
            event["previous_hash"] = previous
            previous = line["hash"] = digest_of(event)
            checkpoint = f"{event['position']}:{previous}"
    header = {"opcat_log": 1, "checkpoint": checkpoint}
    return "".join(json.dumps(line) + "\n" for line in [header, *lines])
