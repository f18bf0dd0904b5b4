package dev.varve.deploy;

import static dev.varve.testing.Command.varve;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.ExitStatus;
import dev.varve.Settings;
import dev.varve.Varve;
import dev.varve.internal.base.util.Json;
import dev.varve.testing.Command;
import dev.varve.testing.Folders;
import dev.varve.testing.Pipeline;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.text.StringSubstitutor;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The parts of deploy/ that Varve reads. deploy/check/run checks the rest. */
@Tag("slow")
class DemoTest {
  private static final Path DEPLOY = Path.of("../../deploy");

  @TempDir Path folder;

  @Test
  void moduleWritesSettingsThatVarveAccepts() throws IOException {
    Map<String, String> values =
        Map.of(
            "settings", read("demo/tables.yaml"),
            "raw_bucket", "demo-raw",
            "queue_url", "https://sqs.us-east-1.amazonaws.com/123456789012/demo-files",
            "relist", "6h",
            "lake_path", "s3://demo-lake/tables",
            "namespace_prefix", "demo_",
            "scratch_gb", "16");
    String text =
        new StringSubstitutor(values)
            .setEnableUndefinedVariableException(true)
            .replace(read("module/varve.yaml.tftpl"));
    Settings settings = Settings.load(Files.writeString(folder.resolve("varve.yaml"), text));

    assertThatCode(() -> Varve.open(settings)).doesNotThrowAnyException();
  }

  @Test
  void demosSettingsAndQueriesFitWhatDmsIsToldToWrite() throws Exception {
    Pipeline pipeline = Pipeline.in(folder).settings(read("demo/tables.yaml"));
    String orders = "order_id, customer_id, status";
    String lines = "order_id, product, quantity, price";
    write(
        pipeline, "orders/LOAD00000001", orders, "('I', 1, 1, 1, 'open'), ('I', 1, 11, 1, 'open')");
    write(
        pipeline,
        "order_lines/LOAD00000001",
        lines,
        "('I', 1, 1, 'hand lens', 1, 8.00), ('I', 1, 11, 'trowel', 2, 14.00)");
    write(
        pipeline,
        "orders/2024/03/02/20240302-100100000",
        orders,
        "('U', 2, 1, 1, 'paid'), ('D', 2, 11, NULL, NULL)");
    String before =
        StringUtils.substringBetween(
            read("demo/table-mappings.json"), "\"column-prefix\": \"", "\"");
    write(
        pipeline,
        "order_lines/2024/03/02/20240302-100100000",
        "%1$s, %2$sorder_id, %2$sproduct".formatted(lines, before),
        "('U', 2, 1, 'loupe', 1, 8.00, 1, 'hand lens'), ('D', 2, 11, 'trowel', NULL, NULL, NULL,"
            + " NULL)");

    assertThat(pipeline.run().exitStatus()).isEqualTo(ExitStatus.DONE);
    assertThat(query(pipeline, "current-state")).containsExactly("paid,1,8.00");
    assertThat(query(pipeline, "past-state")).containsExactly("open,2,36.00");
    assertThat(query(pipeline, "life-of-an-order"))
        .map(row -> StringUtils.substringBefore(row, ",2024"))
        .containsExactly("1,open,update", "1,paid,", "11,open,delete");
  }

  @Test
  void demoHasTheSettingsOfTheManual() throws IOException {
    String page = read("../docs/how-to/dms.md");
    List<JsonNode> blocks =
        Stream.of(StringUtils.substringsBetween(page, "```json\n", "```"))
            .map(DemoTest::json)
            .toList();
    String terraform = StringUtils.normalizeSpace(read("demo/dms.tf"));

    assertThat(blocks)
        .containsOnlyOnce(
            json(read("demo/task-settings.json")), json(read("demo/table-mappings.json")));
    assertThat(terraform).contains("/task-settings.json", "/table-mappings.json");
    for (String endpoint : List.of("DataFormat", "CaptureDdls")) {
      JsonNode block = blocks.stream().filter(one -> one.has(endpoint)).findFirst().orElseThrow();
      for (Map.Entry<String, JsonNode> setting : block.properties()) {
        String name = setting.getKey().replaceAll("\\B([A-Z])", "_$1").toLowerCase(Locale.ROOT);
        assertThat(terraform).contains(" %s = %s ".formatted(name, setting.getValue()));
      }
    }
    assertThat(page).contains(read("demo/tables.yaml").replaceAll(" +#.*", ""));
  }

  @Test
  void moduleWakesForRemovedFilesAndStaysUpUntilALoadHasSettled() throws IOException {
    String idle =
        read("module/variables.tf")
            .replaceFirst("(?s).*\"idle_minutes\".*?default *= (\\d+).*", "$1");
    String settle =
        read("../docs/reference/settings.md")
            .replaceFirst("(?s).*`settle` [^\n]*`(\\d+)m` in S3.*", "$1");

    assertThat(Integer.parseInt(idle)).isGreaterThan(Integer.parseInt(settle));
    assertThat(read("module/waking.tf")).contains("s3:ObjectRemoved:*");
    assertThat(read("module/glue.tf")).contains("Object Deleted");
  }

  @Test
  void alarmKnowsHowVarveReportsTrouble() throws IOException {
    String pattern =
        read("module/alarms.tf")
            .lines()
            .filter(line -> line.contains(" pattern = "))
            .findFirst()
            .orElseThrow();
    String[] terms = StringUtils.substringsBetween(pattern, "?\\\"", "\\\"");
    Pipeline pipeline = Pipeline.in(folder).settings("tables: {items: {key: id}}");
    Supplier<String> log = () -> varve("run", "-c", pipeline.settingsFile()).err();

    pipeline.write("items/a.csv", "Op,id\nI,1\n");
    assertThat(log.get()).doesNotContain(terms);
    pipeline.write("items/rejected.csv", "Op,id\nI,\n");
    assertThat(log.get()).containsAnyOf(terms);
    pipeline.write("keyless/a.csv", "Op,id\nI,1\n");
    assertThat(log.get()).containsAnyOf(terms);
    pipeline.settings("unknown: setting");
    assertThat(log.get()).containsAnyOf(terms);
  }

  /** Each row begins with its operation and its day in March. */
  private static void write(Pipeline pipeline, String name, String columns, String rows)
      throws Exception {
    String time =
        read("demo/dms.tf").replaceFirst("(?s).*timestamp_column_name *= \"(\\w+)\".*", "$1");
    String sequence =
        Json.read(read("demo/table-mappings.json"), JsonNode.class).findValue("value").asText();
    Path file = pipeline.sourceFolder().resolve("shop/" + name + ".parquet");
    Folders.create(file.getParent());
    try (Connection duckdb = DriverManager.getConnection("jdbc:duckdb:");
        Statement sql = duckdb.createStatement()) {
      sql.execute(
          """
          COPY (SELECT Op, '2024-03-0' || d || ' 10:00:00.000000' AS %1$s, %2$s, if(d = 1, '', '2024' || repeat('0', 31)) AS %3$s
                FROM (VALUES %4$s) t(Op, d, %2$s)) TO '%5$s'
          """
              .formatted(time, columns, sequence, rows, file));
    }
  }

  private static List<String> query(Pipeline pipeline, String name) throws IOException {
    Command query =
        varve(
            "query",
            "--lake",
            pipeline.lakeFolder(),
            "--output",
            "csv",
            "--",
            read("demo/queries/" + name + ".sql"));
    assertThat(query.err()).isEmpty();
    return query.out().lines().skip(1).toList();
  }

  private static JsonNode json(String text) {
    return Json.read(text, JsonNode.class);
  }

  private static String read(String file) throws IOException {
    return Files.readString(DEPLOY.resolve(file));
  }
}
