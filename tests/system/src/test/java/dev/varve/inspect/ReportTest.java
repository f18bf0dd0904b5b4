package dev.varve.inspect;

import static dev.varve.inspect.Shell.api;
import static dev.varve.inspect.Shell.varve;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Report;
import dev.varve.Report.Activity;
import dev.varve.StatusOptions;
import dev.varve.testing.Pipeline;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReportTest {
  private static final String MARKUP = "<img src=x onerror=\"alert(1)\">&%s";

  @TempDir private Path folder;

  @Test
  void sumsRunsOverTimeAndStatesItsPrices() throws IOException {
    Pipeline pipeline = Pipeline.in(folder).settings("defaults: {key: id, time: ts}");
    pipeline
        .write("items/a.csv", "ts,id\n2024-03-01,1\n2024-03-01,2\n")
        .write("other/a.csv", "ts,id\n2024-03-01,1\n")
        .run();
    pipeline.write("items/b.csv", "Op,ts,id\nD,2024-03-02,1\n").run();
    Path page = folder.resolve("out/page.html");

    Report report = api(pipeline).report(StatusOptions.defaults());
    Shell result = varve(pipeline, "report", "--output", page.toString(), "--core-price", "0.0001");

    assertThat(report.activity().stream().mapToLong(Activity::runs).sum()).isEqualTo(2);
    assertThat(report.activity().stream().mapToLong(Activity::rowsChanged).sum()).isEqualTo(4);
    assertThat(
            report.activityByTable().get("main.items").stream()
                .mapToLong(Activity::rowsChanged)
                .sum())
        .isEqualTo(3);
    assertThat(result.status()).isZero();
    assertThat(Files.readString(page))
        .contains("main.items", "main.other", "<svg", "<rect", "$0.0001 a core-hour")
        .doesNotContain("http:", "https:", "src=", "href=", "url(");
    assertThat(api(pipeline).report(StatusOptions.defaults().withWindow(Duration.ZERO)).html())
        .contains("No run was recorded");
    assertThat(
            varve(pipeline, "report", "other", "--json")
                .json()
                .at("/activity/0/rows_changed")
                .asInt())
        .isEqualTo(1);
  }

  @Test
  void usersTextStaysText() {
    Pipeline pipeline = Pipeline.in(folder).settings("defaults: {key: id, time: ts}");
    String table = "table" + MARKUP;
    String column = "\"column" + MARKUP.replace("\"", "\"\"") + "\"";
    pipeline.write(table + "/a.csv", "ts,id\n2024-03-01,1\n").run();
    pipeline
        .write(table + "/b.csv", "ts,id," + column + "\n2024-03-02,1,x\n</script><img>,2,x\n")
        .write(table + "/file" + MARKUP + ".parquet", "PAR1")
        .run();

    String page = api(pipeline).report(StatusOptions.defaults()).html();

    String escaped = "&lt;img src=x onerror=&quot;alert(1)&quot;&gt;&amp;%s";
    assertThat(page)
        .contains("table" + escaped, "column" + escaped, "file" + escaped, "&lt;/script&gt;")
        .containsOnlyOnce("</script>")
        .doesNotContain("<img");
  }
}
