FROM debian:bookworm-slim AS base
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates prosody python3 \
    && rm -rf /var/lib/apt/lists/*

# owlready2 is built from source, so the compiler stays in a stage of its own.
FROM base AS build
RUN apt-get update && apt-get install --yes --no-install-recommends build-essential python3-dev python3-venv
# pip cannot install SPADE on arm64 Linux. uv can, with the override in pyproject.toml.
RUN python3 -m venv /opt/uv && /opt/uv/bin/pip install --no-cache-dir uv
WORKDIR /src
COPY . .
RUN python3 -m venv --without-pip /opt/ostend \
    && /opt/uv/bin/uv pip install --python /opt/ostend --no-cache --compile-bytecode --constraint constraints.txt .

FROM base
COPY --from=build /opt/ostend /opt/ostend
COPY docker/agent.py docker/folders.py docker/server.py docker/prosody.cfg.lua /opt/docker/
ENV PATH=/opt/ostend/bin:$PATH PYTHONUNBUFFERED=1
CMD ["ostend", "--help"]
