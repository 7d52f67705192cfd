# This file has not been built yet. docs/install.md says how to run the image.

FROM rust:1.95-bookworm AS build
WORKDIR /src
COPY . .
RUN cargo build --release --locked --bin ghost

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates tzdata \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 ghost \
    && install -d -o ghost -g ghost -m 0700 /data /models
COPY --from=build /src/target/release/ghost /usr/local/bin/
COPY LICENSE speech/data/LICENSE-CMUDICT policy/data/LICENSE-libphonenumber /usr/share/doc/ghost-call/
USER ghost
ENV GHOST_HOME=/data GHOST_MODELS_DIR=/models HERMES_GHOST_BRIDGE_HOST=0.0.0.0
VOLUME ["/data", "/models"]
EXPOSE 8766
ENTRYPOINT ["ghost"]
CMD ["serve"]
