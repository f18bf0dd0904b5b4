package dev.varve.manual;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs each page's commands in their order. Those that need a server run with its tests. */
class CommandsTest {
  @BeforeEach
  void clearDesk() throws IOException {
    Desk.clear();
  }

  @ParameterizedTest
  @CsvSource({
    "how-to/init.md, varve.yaml",
    "reference/formats.md, lake/shop/orders/_delta_log",
    "reference/hudi.md, lake/shop/orders/.hoodie"
  })
  void firstSteps(String page, String made) throws IOException {
    Desk.source();
    follow(page);
    assertThat(Path.of(made)).exists();
  }

  @Test
  void upkeepAndDbt() throws IOException {
    Desk.lake();
    follow("reference/upkeep.md");
    follow("how-to/dbt.md");
    assertThat(Path.of("my_project/models/sources.yml")).content().contains("orders__history");
  }

  @Test
  void runbook() throws IOException {
    Desk.lake();
    follow("how-to/runbook.md");
    assertThat(Desk.succeed(Example.of("query --output csv 'select count(*) n from customers'")))
        .isEqualTo("n\n0\n");
  }

  @Test
  void audit() throws IOException {
    Desk.lake();
    int transcripts = 0;
    for (String block : Page.of("docs/reference/audit.md").blocks()) {
      for (Example example : Example.in(block)) {
        if (block.startsWith("$ ")) {
          assertThat(example.run().out()).isEqualTo(block.substring(block.indexOf('\n') + 1));
          transcripts++;
        } else if (example.command().matches("status .*--max-lag.*")) {
          assertThat(example.run().status()).as("changes of 2024 are late").isOne();
        } else if (!example.command().contains("--source")) {
          Desk.succeed(example);
        }
      }
    }
    assertThat(transcripts).isPositive();
    assertThat(Path.of("week.html")).content().contains("shop.orders");
  }

  private static void follow(String page) throws IOException {
    List<Example> examples = Example.on(Page.of("docs/" + page));
    assertThat(examples).isNotEmpty();
    for (Example example : examples) {
      Desk.succeed(example);
    }
  }
}
