package dev.varve.manual;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.io.FileUtils;

/** The working folder, with the files that the manual's examples speak of. */
final class Desk {
  private Desk() {}

  static void clear() throws IOException {
    Path folder = Path.of("").toAbsolutePath();
    // An IDE would start the tests in the module's own folder.
    assertThat(folder)
        .as("Maven's working folder for these tests")
        .endsWith(Path.of("target/desk"));
    FileUtils.cleanDirectory(folder.toFile());
  }

  static void write(String path, String... lines) throws IOException {
    Path file = Path.of(path).toAbsolutePath();
    Files.createDirectories(file.getParent());
    Files.writeString(file, String.join("\n", lines) + "\n");
  }

  /** A source with a dump of its schema, and neither settings nor a lake. */
  static void source() throws IOException {
    write(
        "raw/shop/orders/20240301-000000000.csv",
        "Op,ts,id,total",
        "I,2024-03-01,1,1.50",
        "I,2024-03-01,2,2.00",
        "I,2024-03-01,3,3.00");
    write(
        "raw/shop/customers/20240301-000000000.csv",
        "Op,ts,id,name",
        "I,2024-03-01,7,Ann",
        "I,2024-03-01,8,Bo");
    write(
        "schema.sql",
        "create table shop.orders (id int primary key, total numeric(8,2));",
        "create table shop.customers (id int primary key, name text);");
  }

  /** That source in a lake, beside a table that has been reloaded. */
  static void lake() throws IOException {
    source();
    write(
        "varve.yaml", "source: {path: raw}", "lake: {path: lake}", "defaults: {key: id, time: ts}");
    write("old.csv", "id,total", "1,1.501", "2,2");
    write("requests.csv", "id", "8");
    write("raw/items/LOAD00000001.csv", "ts,id,name", "2024-03-01,1,a", "2024-03-01,2,b");
    write("raw/items/20240302-000000000.csv", "Op,ts,id,name", "U,2024-03-02,2,c");
    succeed(Example.of("run"));
    write("raw/items/LOAD00000001.csv", "ts,id,name", "2024-03-03,1,a");
    succeed(Example.of("run"));
  }

  /** Runs a command that must succeed, and gives its output. */
  @CanIgnoreReturnValue
  static String succeed(Example example) throws IOException {
    Example.Result result = example.run();
    assertThat(result.status()).as("%s: %s", example, result).isZero();
    return result.out();
  }
}
