package dev.varve.events;

import static dev.varve.events.Debezium.change;
import static dev.varve.events.Debezium.document;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.RunOptions;
import dev.varve.RunReport;
import dev.varve.Settings;
import dev.varve.Varve;
import dev.varve.testing.Story;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecordBuilder;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The limits follow the heap, so the run has a process of its own, with the least memory. */
@Tag("slow")
class LargeMessagesTest extends Story {
  /** Runs a settings file, and prints its problems. */
  static final class Run {
    private Run() {}

    public static void main(String[] arguments) {
      RunReport report =
          Varve.open(Settings.load(Path.of(arguments[0]))).run(RunOptions.defaults());
      System.out.println(problems(report));
    }
  }

  @Test
  void messagesWithinTheLimitsPassAndOnlyFilesWithLargerOnesStayPending() throws Exception {
    pipeline.settings("memory: 512MB\ndefaults: {key: id}\ntables: {documents: {key: _id}}");
    event("text", "'中" + "x".repeat(8_000_000) + "'");
    event("objects", array("{'a':1}", 80_000));
    event("long_text", "'" + "x".repeat(8_500_000) + "'");
    event("many_values", array("1", 510_000));
    file("broken.json", change("c", 1, "x'中" + "x".repeat(8_000_000) + "'"));
    String members = names(m -> "'m" + m + "':" + m);
    file(
        "documents.json",
        of(
            "documents",
            document(1, "{'_id':1," + names(f -> "'f" + f + "':{" + members + "}") + "}")));
    file(
        "large_document.json",
        of("documents", document(1, "{'_id':2,'v':" + array("1", 510_000) + "}")));
    avro("many_values.avro", 510_000);

    assertThat(
            runWithSmallHeap()
                .lines()
                .filter(line -> line.contains("limit") || line.contains("emory")))
        .map(
            line ->
                line.replaceAll(
                    ".*?(\\w+\\.(json|avro)).*line 1 passes the limit of ([^,]*(,000 values)?),.*",
                    "$1 $3"))
        .containsExactlyInAnyOrder(
            "long_text.json 8 MB",
            "many_values.json 500,000 values",
            "many_values.avro 500,000 values",
            "large_document.json 500,000 values");

    assertThat(query("select length(v) from text")).containsExactly("8000001");
    assertThat(query("select len(v), v[-1].a from objects")).containsExactly("80000 | 1");
    assertThat(query("select length(raw) > 8000000 from varve.rejects")).containsExactly("true");
    assertThat(query("select f0.m7, f99 ->> 'm8' from documents")).containsExactly("7 | 8");
  }

  private String runWithSmallHeap() throws IOException, InterruptedException {
    Process run =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx128m",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                Run.class.getName(),
                pipeline.settingsFile().toString())
            .redirectErrorStream(true)
            .start();
    String output = new String(run.getInputStream().readAllBytes(), UTF_8);
    assertThat(run.waitFor()).as(output).isZero();
    return output;
  }

  private void event(String table, String value) {
    file(table + ".json", of(table, change("c", 1, "{'id':1,'v':" + value + "}")));
  }

  private void avro(String name, int values) throws IOException {
    Schema row =
        SchemaBuilder.record("Row")
            .fields()
            .name("v")
            .type()
            .array()
            .items()
            .intType()
            .noDefault()
            .endRecord();
    try (DataFileWriter<Object> writer = new DataFileWriter<>(new GenericDatumWriter<>(row))) {
      writer
          .setCodec(CodecFactory.deflateCodec(1))
          .create(row, pipeline.sourceFolder().resolve(name).toFile());
      writer.append(new GenericRecordBuilder(row).set("v", Collections.nCopies(values, 1)).build());
    }
  }

  private static String of(String table, String event) {
    return event.replace("\"items\"", '"' + table + '"');
  }

  private static String array(String element, int size) {
    return "[" + String.join(",", Collections.nCopies(size, element)) + "]";
  }

  private static String names(IntFunction<String> member) {
    return IntStream.range(0, 100).mapToObj(member).collect(joining(","));
  }
}
