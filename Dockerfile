FROM python:3.13-slim AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/opcat \
 && /opt/opcat/bin/pip install --no-cache-dir --constraint constraints.txt .

FROM python:3.13-slim
COPY --from=build /opt/opcat /opt/opcat
# For `ingest git:`, and for the signatures of `publish` and `pull`.
RUN apt-get update \
 && apt-get install --yes --no-install-recommends git openssh-client \
 && rm -rf /var/lib/apt/lists/*
# What is mounted there belongs to the host's user, and git refuses another user's repository.
RUN git config --system --add safe.directory /sources \
 && git config --system --add safe.directory '/sources/*'
RUN useradd --create-home --uid 10001 opcat
USER opcat
WORKDIR /home/opcat
ENV PATH=/opt/opcat/bin:$PATH
EXPOSE 8000
ENTRYPOINT ["opcat"]
CMD ["serve", "--host", "0.0.0.0", "--port", "8000"]
