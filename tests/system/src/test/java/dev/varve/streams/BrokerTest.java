package dev.varve.streams;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.ExitStatus;
import dev.varve.RunOptions;
import dev.varve.RunReport;
import dev.varve.Settings;
import dev.varve.TableReport;
import dev.varve.Varve;
import dev.varve.VerifyOptions;
import dev.varve.localkafka.LocalKafka;
import dev.varve.testing.Pipeline;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Gives each test a lake, and topics of its own on the shared broker. */
@ExtendWith(SharedBroker.class)
@Execution(ExecutionMode.CONCURRENT)
@Tag("slow")
abstract class BrokerTest {
  LocalKafka kafka;
  Topics topics;
  Pipeline pipeline;

  @BeforeEach
  void connect(LocalKafka broker, @TempDir Path folder) {
    kafka = broker;
    topics = new Topics(broker);
    pipeline = Pipeline.in(folder).source(topics.source());
  }

  Varve varve() {
    return Varve.open(Settings.load(pipeline.settingsFile()));
  }

  void runCleanly() {
    assertDone(pipeline.run());
  }

  static void assertDone(RunReport report) {
    assertThat(report.exitStatus()).as("%s", report).isEqualTo(ExitStatus.DONE);
  }

  void acceptGap() {
    assertDone(pipeline.run(acceptingGap()));
  }

  static RunOptions acceptingGap() {
    return RunOptions.defaults().withAcceptedGaps(List.of("shop.items"));
  }

  /** Why tables have stopped. */
  static List<String> stops(RunReport report) {
    return report.tables().stream()
        .filter(TableReport::stopped)
        .flatMap(table -> table.problems().stream())
        .toList();
  }

  List<String> items() {
    return pipeline.lake().lines("shop.items", "id", "name");
  }

  /** The partition and offset of each row in a table's changelog. */
  List<String> logged(String table) {
    return pipeline.lake().lines(table + "__changes", "_topic_partition", "_offset");
  }

  void assertVerifies() {
    assertThat(varve().verify(VerifyOptions.defaults()).findings()).isEmpty();
  }
}
