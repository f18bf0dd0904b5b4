package dev.varve.localdatabases;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A MariaDB or MySQL server with a binary log of rows. */
public final class LocalMySql implements AutoCloseable {
  private static final String USER = "admin";
  private static final String PASSWORD = "open-sesame-7";

  private final ServerHome home = new ServerHome("mysql");
  private final String scheme;
  private final Process server;
  private int databases;

  private LocalMySql(String scheme, List<String> initialise, Path program, String... own)
      throws IOException {
    this.scheme = scheme;
    List<String> common =
        List.of(
            "--no-defaults",
            "--datadir=" + home.folder().resolve("data"),
            "--user=" + System.getProperty("user.name"),
            "--innodb-use-native-aio=0",
            "--innodb-flush-log-at-trx-commit=0");
    home.run(
        Stream.of(initialise.subList(0, 1), common, initialise.subList(1, initialise.size()))
            .flatMap(List::stream)
            .toList());
    Path accounts =
        Files.writeString(
            home.folder().resolve("accounts.sql"),
            "CREATE USER %1$s IDENTIFIED BY '%2$s';\nGRANT ALL ON *.* TO %1$s WITH GRANT OPTION;\n"
                .formatted(USER, PASSWORD));
    List<String> serving =
        List.of(
            "--bind-address=" + ServerHome.LOOPBACK,
            "--port=" + home.port(),
            "--socket=" + home.folder().resolve("socket"),
            "--skip-name-resolve",
            "--init-file=" + accounts,
            "--server-id=1",
            "--log-bin=binlog",
            "--binlog-format=ROW",
            "--character-set-server=utf8mb4");
    server =
        home.start(
            Stream.of(List.of(program.toString()), common, serving, List.of(own))
                .flatMap(List::stream)
                .toList());
    home.await(server, () -> database("mysql").value("SELECT 1"));
  }

  /** VARVE_MARIADBD, else Debian's. */
  public static Optional<Path> installedMariaDb() {
    return ServerHome.program("VARVE_MARIADBD", Stream.of(Path.of("/usr/sbin/mariadbd")));
  }

  public static Optional<Path> installedMySql() {
    return ServerHome.program("VARVE_MYSQLD", Stream.empty());
  }

  public static LocalMySql mariaDb(Path program) throws IOException {
    return new LocalMySql("mariadb", List.of("mariadb-install-db", "--skip-test-db"), program);
  }

  public static LocalMySql mySql(Path program) throws IOException {
    return new LocalMySql(
        "mysql",
        List.of(program.toString(), "--initialize-insecure"),
        program,
        "--mysqlx=OFF",
        "--gtid-mode=ON",
        "--enforce-gtid-consistency=ON");
  }

  public synchronized SqlDatabase newDatabase() {
    String name = "shop" + ++databases;
    database("mysql").execute("CREATE DATABASE " + name);
    return database(name);
  }

  @Override
  public void close() {
    home.remove(server);
  }

  private SqlDatabase database(String name) {
    return new SqlDatabase(
        "%s://%s:%d/%s".formatted(scheme, ServerHome.LOOPBACK, home.port(), name), USER, PASSWORD);
  }
}
