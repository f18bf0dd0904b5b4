package dev.varve.faults;

import static dev.varve.ErrorCategory.EXTERNAL;
import static dev.varve.ErrorCategory.INTERNAL;
import static dev.varve.testing.Failures.assertIs;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Settings;
import dev.varve.Varve;
import dev.varve.VarveException;
import dev.varve.testing.Failures;
import dev.varve.testing.Format;
import dev.varve.testing.Pipeline;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The category of failures in the middle of a run. */
class FaultCategoriesTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "ICEBERG, CREATE_FILE",
    "ICEBERG, READ_CATALOG",
    "ICEBERG, WRITE_CATALOG",
    "DELTA, READ_FILE",
    "DELTA, CREATE_FILE",
    "DELTA, WRITE_CATALOG",
    "HUDI, READ_FILE",
    "HUDI, WRITE_CATALOG"
  })
  void outageIsExternal(Format format, Call.Kind kind) {
    Pipeline pipeline = withSecondFile(format);

    List<VarveException> failures =
        runWith(
            pipeline,
            call -> {
              if (call.kind() == kind) {
                throw new Outage(call, false);
              }
            });

    assertThat(failures).isNotEmpty().allSatisfy(failure -> assertIs(failure, EXTERNAL, ""));
  }

  /** Iceberg tries to read a metadata file for a minute and a half. */
  @Test
  @Tag("slow")
  void icebergsFailedReadIsExternal() {
    outageIsExternal(Format.ICEBERG, Call.Kind.READ_FILE);
  }

  @Test
  void unexpectedExceptionIsInternal() {
    List<VarveException> failures =
        runWith(
            withSecondFile(Format.ICEBERG),
            call -> {
              if (call.kind() == Call.Kind.CREATE_FILE) {
                throw new ArrayIndexOutOfBoundsException("a bug");
              }
            });

    assertThat(failures).isNotEmpty().allSatisfy(failure -> assertIs(failure, INTERNAL, "a bug"));
  }

  @Test
  void rivalThatAlwaysCommitsFirstIsExternal() {
    Pipeline pipeline = withSecondFile(Format.ICEBERG);
    Pipeline other = Pipeline.in(folder.resolve("rival"));
    Varve rival = Varve.open(Settings.load(pipeline.settingsFile()).from(other.sourceFolder()));
    AtomicInteger ids = new AtomicInteger(2);

    List<VarveException> failures =
        runWith(
            pipeline,
            call -> {
              if (ids.get() < 30
                  && call.kind() == Call.Kind.CREATE_FILE
                  && call.subject().matches(".*items__changes/.*metadata.json")) {
                write(other, ids.incrementAndGet());
                rival.run();
              }
            });

    assertThat(failures)
        .singleElement()
        .satisfies(failure -> assertIs(failure, EXTERNAL, "Another writer"));
  }

  private Pipeline withSecondFile(Format format) {
    Pipeline pipeline = Pipeline.in(folder, format).settings("defaults: {key: id}");
    write(pipeline, 1).run();
    return write(pipeline, 2);
  }

  private static Pipeline write(Pipeline pipeline, int id) {
    return pipeline.write("items/" + id + ".csv", "Op,id\nI," + id + "\n");
  }

  private static List<VarveException> runWith(Pipeline pipeline, Interceptor interceptor) {
    return Tap.on(pipeline)
        .during(interceptor, () -> Failures.ofRun(Settings.load(pipeline.settingsFile())));
  }
}
