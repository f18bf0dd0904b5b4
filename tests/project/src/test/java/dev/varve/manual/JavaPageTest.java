package dev.varve.manual;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.ExitStatus;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.List;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;

class JavaPageTest {
  @Test
  void examplesRunAsOneProgram() throws Exception {
    Desk.clear();
    Desk.write("raw/shop/orders/a.csv", "id,total", "1,1.50");
    Desk.write("varve.yaml", "source: {path: raw}", "lake: {path: second}");
    Desk.write(
        "Guide.java",
        "import dev.varve.*;",
        "import java.util.*;",
        "public class Guide { public static Object run() {",
        String.join("", Page.of("docs/how-to/java.md").blocks("java")),
        "return List.of(report.exitStatus(), failures, tryAgain); } }");

    assertThat(
            ToolProvider.getSystemJavaCompiler().run(null, null, null, "-proc:none", "Guide.java"))
        .isZero();
    try (URLClassLoader guide = new URLClassLoader(new URL[] {Path.of("").toUri().toURL()})) {
      assertThat(guide.loadClass("Guide").getMethod("run").invoke(null))
          .isEqualTo(List.of(ExitStatus.DONE, List.of(), false));
    }
    assertThat(Desk.succeed(Example.of("query 'select total from shop.orders'"))).contains("1.5");
  }
}
