package dev.varve.architecture;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.source.util.JavacTask;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Whatever a task is given or returns can be serialized. A mistake would otherwise show only on a
 * cluster, and only once that very task runs.
 */
class SerializationTest {
  private static final List<String> MODULES =
      List.of("core", "aws", "formats/iceberg", "formats/delta", "formats/hudi");

  @Test
  void everythingThatTasksCarryIsSerializable() throws IOException {
    List<Path> sources = new ArrayList<>();
    for (String module : MODULES) {
      Path root = Path.of(System.getProperty("varve.checkout"), module, "src/main/java");
      try (Stream<Path> files = Files.walk(root)) {
        files.filter(file -> file.toString().endsWith(".java")).forEach(sources::add);
      }
    }

    assertThat(String.join("\n", problemsIn(sources)))
        .as("Make these Serializable, or copy what the task needs into a local variable")
        .isEmpty();
  }

  @Test
  void findsEachKindOfMistake(@TempDir Path folder) throws IOException {
    Path source =
        Files.writeString(
            folder.resolve("Sample.java"),
            """
            import java.io.Serializable;
            import java.nio.file.Path;
            import java.util.*;

            class Sample {
              interface Task<R> extends Serializable { R run(); }
              record Plain(int n) {}
              record Good(Path path, Map<String, List<Long>> values) implements Serializable {}
              record Bad(List<Plain> all, Optional<String> name) implements Serializable {}
              class Inner implements Serializable {}
              int field;
              int method() { return 0; }

              void tasks(Good good, List<Plain> plains, Plain plain) {
                Task<Good> fine = () -> { Plain own = new Plain(1); own.n(); return good; };
                Task<Integer> local = () -> plains.size();
                Task<Integer> viaField = () -> field;
                Task<Integer> viaMethod = () -> method();
                Task<Integer> viaThis = () -> this.field;
                Task<Integer> bound = plain::n;
                Task<Plain> result = () -> new Plain(1);
              }
            }
            """);

    assertThat(problemsIn(List.of(source)))
        .containsExactlyInAnyOrder(
            "Sample.Plain, in field all (Sample.java:9)",
            "java.util.Optional, in field name (Sample.java:9)",
            "Sample, in captured this (Sample.java:10)",
            "Sample.Plain, in captured plains (Sample.java:16)",
            "Sample, in captured this (Sample.java:17)",
            "Sample, in captured this (Sample.java:18)",
            "Sample, in captured this (Sample.java:19)",
            "Sample.Plain, in captured plain (Sample.java:20)",
            "Sample.Plain, in a task's item or result (Sample.java:21)");
  }

  private static Set<String> problemsIn(List<Path> sources) throws IOException {
    JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
    DiagnosticCollector<JavaFileObject> diagnostics = new DiagnosticCollector<>();
    try (StandardJavaFileManager files = compiler.getStandardFileManager(null, null, UTF_8)) {
      JavacTask task =
          (JavacTask)
              compiler.getTask(
                  null,
                  files,
                  diagnostics,
                  List.of("-proc:none"),
                  null,
                  files.getJavaFileObjectsFromPaths(sources));
      var units = task.parse();
      task.analyze();
      assertThat(diagnostics.getDiagnostics())
          .filteredOn(diagnostic -> diagnostic.getKind() == Diagnostic.Kind.ERROR)
          .isEmpty();
      SerializationCheck check = new SerializationCheck(task);
      units.forEach(unit -> check.scan(unit, null));
      return check.problems();
    }
  }
}
