FROM debian:bookworm-slim AS java
RUN apt-get update \
  && apt-get install --yes --no-install-recommends openjdk-17-jre-headless \
  && rm -rf /var/lib/apt/lists/*

# The start-up archive works only with the JVM that made it, and with the jars at the same path.
FROM java AS build
RUN apt-get update && apt-get install --yes --no-install-recommends maven openjdk-17-jdk-headless
WORKDIR /opt/varve
COPY . .
RUN bin/build

FROM java
RUN useradd --uid 10001 --home-dir /scratch --create-home --shell /usr/sbin/nologin varve
COPY --from=build /opt/varve/varve /opt/varve/LICENSE /opt/varve/
COPY --from=build /opt/varve/bin/compiler-options /opt/varve/bin/
COPY --from=build /opt/varve/.build /opt/varve/.build
ENV VARVE_JAVA_OPTS=-Djava.io.tmpdir=/scratch
# Fargate gives a volume the owner that it has here.
VOLUME /scratch
WORKDIR /scratch
USER 10001
ENTRYPOINT ["/opt/varve/varve"]
