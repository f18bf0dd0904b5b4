package dev.varve.localdatabases;

import dev.varve.internal.base.util.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** A PostgreSQL server with logical decoding, which asks for a password. */
public final class LocalPostgres implements AutoCloseable {
  public static final String USER = "postgres";
  public static final String PASSWORD = "open-sesame-7";

  private final Path programs;
  private final ServerHome home = new ServerHome("postgres");
  private final List<String> asOwner = new ArrayList<>();
  private int databases;

  /**
   * @param settings lines for postgresql.conf
   */
  public LocalPostgres(Path programs, String... settings) throws IOException {
    this.programs = programs;
    // The server refuses to run as root.
    if (System.getProperty("user.name").equals("root")) {
      home.run(List.of("chown", "nobody", home.folder().toString()));
      asOwner.addAll(List.of("setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"));
    }
    Files.writeString(home.folder().resolve("password"), PASSWORD);
    control(
        "initdb",
        "-D",
        "data",
        "-U",
        USER,
        "--pwfile=password",
        "-A",
        "scram-sha-256",
        "-E",
        "UTF8",
        "--no-locale",
        "--no-sync");
    List<String> lines =
        new ArrayList<>(
            List.of(
                "listen_addresses = '" + ServerHome.LOOPBACK + "'",
                "port = " + home.port(),
                "unix_socket_directories = ''",
                "wal_level = logical"));
    lines.addAll(List.of(settings));
    Files.write(home.folder().resolve("data/postgresql.conf"), lines, StandardOpenOption.APPEND);
    start();
  }

  /** The folder of its programs: VARVE_POSTGRES, else Debian's newest. */
  public static Optional<Path> installed() {
    return ServerHome.program(
        "VARVE_POSTGRES",
        IntStream.iterate(30, version -> version >= 14, version -> version - 1)
            .mapToObj(version -> Path.of("/usr/lib/postgresql/" + version + "/bin")));
  }

  public int port() {
    return home.port();
  }

  public SqlDatabase database(String name) {
    return new SqlDatabase(
        "postgresql://%s:%d/%s".formatted(ServerHome.LOOPBACK, port(), name), USER, PASSWORD);
  }

  public synchronized SqlDatabase newDatabase() {
    String name = "shop" + ++databases;
    database("postgres").execute("CREATE DATABASE " + name);
    return database(name);
  }

  /** Starts pgbench on a database. */
  public Process pgbench(SqlDatabase database, String... arguments) {
    List<String> command =
        new ArrayList<>(
            List.of("env", "PGPASSWORD=" + PASSWORD, programs.resolve("pgbench").toString()));
    command.addAll(List.of(arguments));
    command.addAll(List.of("-U", USER, database.url()));
    return home.start(command);
  }

  public void start() {
    control("pg_ctl", "-D", "data", "-l", "log", "-w", "start");
  }

  /** An orderly stop, which waits for the log's readers. */
  public void stop() {
    control("pg_ctl", "-D", "data", "-m", "fast", "-w", "stop");
  }

  /** A stop without a checkpoint, after which a slot may stand further back than it did. */
  public void crash() {
    control("pg_ctl", "-D", "data", "-m", "immediate", "-w", "stop");
  }

  @Override
  public void close() {
    crash();
    Scratch.remove(home.folder());
  }

  private void control(String program, String... arguments) {
    List<String> command = new ArrayList<>(asOwner);
    command.add(programs.resolve(program).toString());
    command.addAll(List.of(arguments));
    home.run(command);
  }
}
