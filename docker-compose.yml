# docker compose up --detach                        the API, at http://localhost:8000
# docker compose run --rm ingest pypi:mindspore     files in this folder are sources too
#
# PostgreSQL is reachable only from these containers. Before sharing the catalog, set
# OPCAT_WRITER_PASSWORD and OPCAT_READER_PASSWORD (letters and digits: they go into URLs).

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
      POSTGRES_PASSWORD: ${OPCAT_WRITER_PASSWORD:-opcat}
      OPCAT_READER_PASSWORD: ${OPCAT_READER_PASSWORD:-reader}
    volumes:
      - catalog:/var/lib/postgresql/data
      - ./deploy/reader-role.sql:/docker-entrypoint-initdb.d/reader-role.sql:ro
    healthcheck:
      # Over TCP: the server that runs the first-start scripts listens on its socket only.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, opcat]
      interval: 2s
      retries: 30

  migrate:
    <<: *opcat
    command: [migrate]
    environment:
      OPCAT_DATABASE_URL: &writer postgresql://opcat:${OPCAT_WRITER_PASSWORD:-opcat}@postgres/opcat
    depends_on:
      postgres:
        condition: service_healthy

  api:
    <<: *opcat
    restart: unless-stopped
    environment:
      OPCAT_DATABASE_URL: postgresql://opcat_reader:${OPCAT_READER_PASSWORD:-reader}@postgres/opcat
      OPCAT_TOKEN:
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
      OPCAT_DATABASE_URL: *writer
      PIP_INDEX_URL:
    depends_on: *migrated

volumes:
  catalog:
