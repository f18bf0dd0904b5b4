package dev.varve.dbt;

import static dev.varve.testing.Command.varve;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.ExitStatus;
import dev.varve.QueryOptions;
import dev.varve.Settings;
import dev.varve.Varve;
import dev.varve.internal.base.util.Json;
import dev.varve.testing.Command;
import dev.varve.testing.Folders;
import dev.varve.testing.Pipeline;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.yaml.snakeyaml.Yaml;

class SourcesTest {
  @TempDir Path folder;
  private Pipeline pipeline;

  @BeforeEach
  void run() {
    pipeline =
        Pipeline.in(folder)
            .settings(
                """
                defaults: {time: ts, names: {_applied_at: loaded at}}
                tables:
                  orders: {key: ID, outputs: mirror}
                  lines: {key: [order, product]}
                  clicks: {mode: append, outputs: mirror}
                """)
            .write("shop/orders/a.csv", "ts,id,no,{{ x }}\n2024-03-01,1,a,b\n")
            .write(
                "shop/lines/a.csv",
                "ts,order,product,n\n2024-03-01,1,a,1\n2024-03-02,1,a,2\n2024-03-01,1,,1\n")
            .write("web/clicks/a.csv", "ts,page\n2024-03-01,home\n");
    assertThat(pipeline.run().exitStatus()).isEqualTo(ExitStatus.DONE);
  }

  @Test
  void describesEachTableWithItsKeyAndFreshness() {
    Command dbt = varve("dbt", "--lake", pipeline.lakeFolder(), "--print", "--error-after", "90m");
    JsonNode sources = Json.tree(new Yaml().load(dbt.out())).path("sources");
    JsonNode shop = sources.at("/0/tables");

    assertThat(sources)
        .map(source -> source.path("schema").asText())
        .containsExactly("shop", "web");
    assertThat(shop)
        .map(table -> table.path("name").asText())
        .containsExactly("lines", "lines__history", "lines__changes", "orders", "orders__changes");
    assertThat(shop.at("/3/columns"))
        .map(column -> column.path("name").asText() + column.path("data_tests"))
        .containsExactly(
            "id[\"unique\",\"not_null\"]", "no", "{{ '{' }}{ x }}", "_changed_at", "loaded at");
    assertThat(shop.at("/3/config").toString().replace('"', '\''))
        .isEqualTo(
            "{'loaded_at_field':'\\'loaded"
                + " at\\'','freshness':{'warn_after':{'count':24,'period':'hour'},'error_after':{'count':90,'period':'minute'}}}");
    assertThat(sources.get(1).findValues("data_tests")).isEmpty();

    String key = shop.at("/0/data_tests/0/unique/arguments/column_name").asText();
    String version = shop.at("/1/data_tests/0/unique/arguments/column_name").asText();
    assertThat(repeats("lines", key)).isZero();
    assertThat(repeats("lines__history", version)).isZero();
    assertThat(repeats("lines__history", key)).isOne();
  }

  @Test
  void replacesItsOwnFileButNoOther() {
    Path file = folder.resolve("models/sources.yml");

    varve("dbt", "--lake", pipeline.lakeFolder(), "-o", file);
    Command again = varve("dbt", "--lake", pipeline.lakeFolder(), "-o", file, "web.*");
    assertThat(again.status()).isZero();
    assertThat(file).content().contains("clicks").doesNotContain("orders");

    Folders.write(file, "version: 2");
    assertThat(varve("dbt", "--lake", pipeline.lakeFolder(), "-o", file).status()).isEqualTo(2);
    assertThat(file).hasContent("version: 2");
  }

  /** The values that dbt's test of uniqueness would report. */
  private int repeats(String table, String column) {
    List<Object> rows = new ArrayList<>();
    Varve.open(Settings.load(pipeline.settingsFile()))
        .query(
            "SELECT %1$s FROM %2$s WHERE %1$s IS NOT NULL GROUP BY %1$s HAVING count(*) > 1"
                .formatted(column, table),
            QueryOptions.now(),
            rows::add);
    return rows.size();
  }
}
