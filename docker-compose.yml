# docker compose up --detach                        the API, at http://localhost:8000
# docker compose run --rm ingest pypi:mindspore     files in this folder are sources too
#
# PostgreSQL is reachable only from these containers. Before sharing the catalog, set
# OPCAT_WRITER_PASSWORD and OPCAT_READER_PASSWORD, and bring it up again.

x-opcat: &opcat
  build: .
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  init: true

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_DB: opcat
      POSTGRES_USER: opcat
      POSTGRES_PASSWORD: &writer-password ${OPCAT_WRITER_PASSWORD:-opcat}
    volumes:
      - catalog:/var/lib/postgresql/data
    healthcheck:
      # Over TCP: the server that sets up a new volume listens on its socket only.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, opcat]
      interval: 2s
      retries: 30

  # On every start, so that a changed password also reaches a volume that exists.
  roles:
    image: postgres:17
    user: postgres
    read_only: true
    tmpfs: [/var/lib/postgresql/data]
    cap_drop: [ALL]
    # PostgreSQL trusts its own loopback, so the old password is not needed.
    network_mode: service:postgres
    entrypoint: [psql, --host, 127.0.0.1, --username, opcat]
    command: [--file, /deploy/writer-password.sql, --file, /deploy/reader-role.sql]
    environment:
      OPCAT_WRITER_PASSWORD: *writer-password
      OPCAT_READER_PASSWORD: &reader-password ${OPCAT_READER_PASSWORD:-reader}
    volumes:
      - ./deploy:/deploy:ro
    depends_on:
      postgres:
        condition: service_healthy

  migrate:
    <<: *opcat
    command: [migrate]
    environment: &writer
      OPCAT_DATABASE_URL: postgresql://opcat@postgres/opcat
      PGPASSWORD: *writer-password
    depends_on:
      roles:
        condition: service_completed_successfully

  api:
    <<: *opcat
    restart: unless-stopped
    environment:
      OPCAT_DATABASE_URL: postgresql://opcat_reader@postgres/opcat
      PGPASSWORD: *reader-password
      OPCAT_TOKEN:
      # It listens on every address of its container, where any name would do unless some are given.
      OPCAT_ALLOWED_HOSTS: localhost api ${OPCAT_ALLOWED_HOSTS:-}
    ports:
      - 127.0.0.1:${OPCAT_PORT:-8000}:8000
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - from urllib.request import urlopen; urlopen("http://127.0.0.1:8000/readyz", timeout=5)
      interval: 10s
    depends_on: &migrated
      migrate:
        condition: service_completed_successfully

  ingest:
    <<: *opcat
    profiles: [ingest]
    entrypoint: [opcat, ingest]
    command: [--help]
    working_dir: /sources
    volumes:
      - .:/sources:ro
    environment:
      <<: *writer
      XDG_CACHE_HOME: /tmp/cache
      PIP_INDEX_URL:
    depends_on: *migrated

volumes:
  catalog:
