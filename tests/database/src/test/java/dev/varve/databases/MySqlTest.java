package dev.varve.databases;

import dev.varve.localdatabases.LocalMySql;
import java.io.IOException;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

@EnabledIfEnvironmentVariable(
    named = "VARVE_MYSQLD",
    matches = ".+",
    disabledReason = "Run: eval \"$(.ci/install-databases --mysql)\"")
class MySqlTest extends BinlogTest {
  @Override
  LocalMySql start() throws IOException {
    return LocalMySql.mySql(LocalMySql.installedMySql().orElseThrow());
  }
}
