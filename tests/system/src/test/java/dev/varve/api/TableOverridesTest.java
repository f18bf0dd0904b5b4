package dev.varve.api;

import static dev.varve.ErrorCategory.USER;
import static dev.varve.testing.Failures.assertIs;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.varve.ExitStatus;
import dev.varve.RunReport;
import dev.varve.Settings;
import dev.varve.Varve;
import dev.varve.VarveException;
import dev.varve.testing.Folders;
import dev.varve.testing.Pipeline;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Settings that a program gives one table. */
class TableOverridesTest {
  private static final String ROWS = "Op,id,part,price\nI,1,a,1.50\nI,1,b,2.50\n";

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"orders", "or.ders", "o*", "o?hers", "it's \"${odd}\" [x]"})
  void settingReachesOnlyItsTable(String name) {
    Pipeline pipeline =
        Pipeline.in(folder).write("shop/" + name + "/a.csv", ROWS).write("shop/others/a.csv", ROWS);

    RunReport report =
        run(
            settings(pipeline)
                .withTable("shop." + name, "key", List.of("id", "part"))
                .withTableSetting("key", "id"));

    assertThat(report.tables())
        .hasSize(2)
        .allSatisfy(
            table ->
                assertThat(table.keys().inserted())
                    .as(table.table())
                    .isEqualTo(table.table().equals("shop.others") ? 1 : 2));
  }

  @Test
  void nestedSettingsMergeWithTheFilesEntriesHoweverTheySpellTheTable() {
    Pipeline pipeline =
        Pipeline.in(folder)
            .write("shop/orders/a.csv", ROWS)
            .settings(
                """
                tables:
                  shop.orders: {key: id, renames: {part: line}}
                  ORDERS: {key: id, mirror: {names: {_changed_at: changed}}}
                """);

    run(
        settings(pipeline)
            .withTable("shop.orders", "key", List.of("id", "line"))
            .withTable("shop.orders", "renames", Map.of("price", "cost"))
            .withTable("shop.orders", "mirror.names._applied_at", "applied"));

    assertThat(pipeline.lake().lines("shop.orders", "id", "line"))
        .containsExactly("1 | a", "1 | b");
    assertThat(pipeline.lake().types("shop.orders"))
        .containsOnlyKeys("id", "line", "cost", "changed", "applied");
  }

  @Test
  void oneColumnWithADotIsRetypedAndTheOthersStay() {
    Pipeline pipeline =
        Pipeline.in(folder)
            .write("shop/orders/a.csv", "id,net.price\n1,1.50\n")
            .settings("tables: {shop.orders: {key: id, columns: {id: text, net.price: text}}}");

    run(settings(pipeline).withTable("shop.orders", "columns.net.price", "decimal(5,2)"));

    assertThat(pipeline.lake().types("shop.orders"))
        .containsEntry("id", "string")
        .containsEntry("net.price", "decimal(5, 2)");
  }

  @Test
  void tableIsGivenItsOwnFolder() {
    Pipeline pipeline =
        Pipeline.in(folder).settings("tables: {shop.orders: {key: id, path: gone}}");
    Folders.write(folder.resolve("else where/a.csv"), ROWS);

    run(settings(pipeline).withTable("shop.orders", "path", folder.resolve("else where")));

    assertThat(pipeline.lake().lines("shop.orders", "part")).containsExactly("b");
  }

  @ParameterizedTest
  @CsvSource({
    "shop.orders, kye, Unknown setting 'tables.shop.orders.kye'",
    "shop.orders, history.ignor, Unknown setting 'tables.shop.orders.history.ignor'",
    "shop.orders, columns.id, Set it whole",
    "'', key, has no name"
  })
  void wrongSettingIsRefusedAtOpening(String table, String name, String words) {
    Settings file =
        settings(Pipeline.in(folder).settings("tables: {shop.orders: {columns: [id, part]}}"));

    assertIs(
        catchThrowableOfType(
            VarveException.class, () -> Varve.open(file.withTable(table, name, "x"))),
        USER,
        words);
  }

  private static Settings settings(Pipeline pipeline) {
    return Settings.load(pipeline.settingsFile());
  }

  private static RunReport run(Settings settings) {
    RunReport report = Varve.open(settings).run();
    assertThat(report.exitStatus()).as("%s", report).isEqualTo(ExitStatus.DONE);
    return report;
  }
}
