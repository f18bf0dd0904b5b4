package dev.varve.databases;

import dev.varve.localdatabases.LocalMySql;
import java.io.IOException;

class MariaDbTest extends BinlogTest {
  @Override
  LocalMySql start() throws IOException {
    return LocalMySql.mariaDb(
        Servers.require(LocalMySql.installedMariaDb(), "MariaDB", getClass()));
  }
}
