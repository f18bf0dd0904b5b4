package dev.varve.manual;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.ExitStatus;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.regex.Pattern;
import javax.tools.ToolProvider;
import org.apache.commons.io.file.PathUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ReadmeTest {
  private static final Page README = Page.of("README.md");

  @BeforeEach
  void clearDesk() throws IOException {
    Desk.clear();
  }

  @Test
  void quickStartPrintsWhatItShows() throws IOException {
    PathUtils.copyDirectory(
        Page.CHECKOUT.resolve("examples"), Path.of("examples").toAbsolutePath());
    String printed = "";
    for (Example example : Example.in(README.blocks().get(0))) {
      printed = Desk.succeed(example);
    }
    assertThat(printed).isEqualTo(README.blocks().get(1));

    String query = quoted("select \\* from [^`]+");
    assertThat(Desk.succeed(Example.of("query --lake lake '" + query + "'"))).contains("_valid_to");
    assertThat(Desk.succeed(Example.in(quoted("\\./varve explain [^`]+")).get(0)))
        .contains("Hand lens");
  }

  @Test
  void javaExampleRunsItsSettings() throws Exception {
    Desk.write("varve.yaml", README.blocks("yaml").get(0));
    Desk.write(
        "raw/shop/orders/a.csv",
        "committed_at,order_id,tenant,created_at",
        "2024-03-02 10:00:00,1,acme,2024-03-01 09:00:00");
    Desk.write(
        "Job.java",
        "import dev.varve.*;",
        "import java.nio.file.Path;",
        "public class Job { public static ExitStatus run() {",
        README.blocks("java").get(0),
        "return report.exitStatus(); } }");

    assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, "-proc:none", "Job.java"))
        .isZero();
    try (URLClassLoader job = new URLClassLoader(new URL[] {Path.of("").toUri().toURL()})) {
      assertThat(job.loadClass("Job").getMethod("run").invoke(null)).isEqualTo(ExitStatus.DONE);
    }
    assertThat(Desk.succeed(Example.of("query 'select tenant from shop.orders'"))).contains("acme");
  }

  private static String quoted(String code) {
    return Pattern.compile("`(" + code + ")`")
        .matcher(README.text())
        .results()
        .findFirst()
        .orElseThrow()
        .group(1);
  }
}
