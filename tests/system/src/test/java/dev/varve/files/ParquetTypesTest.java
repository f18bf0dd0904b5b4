package dev.varve.files;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.RunReport;
import dev.varve.testing.EveryFormat;
import dev.varve.testing.Folders;
import dev.varve.testing.Format;
import dev.varve.testing.Pipeline;
import java.io.IOException;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.NanoTime;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Types;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;

/** Parquet's rarer types and encodings, as parquet-java writes them. */
@EveryFormat
class ParquetTypesTest {
  private static final int JULIAN_1970 = 2_440_588;
  private static final long DAY_MICROS = 86_400_000_000L;
  private static final long FAR_DAY = LocalDate.of(290_000, 12, 30).toEpochDay();
  private static final String BIG_ENDIAN_POINT = "00000000013ff00000000000004000000000000000";

  @Parameter Format format;
  private Pipeline pipeline;

  @BeforeEach
  void start(@TempDir Path folder) {
    pipeline = Pipeline.in(folder, format).settings("defaults: {key: id}");
    Folders.create(pipeline.sourceFolder().resolve("items"));
  }

  @Test
  void int96KeepsItsValueOrIsRejected() throws IOException {
    MessageType schema =
        MessageTypeParser.parseMessageType("message m {required int32 id; optional int96 seen;}");
    write(
        "a", schema, List.of(row(schema, 1).append("seen", new NanoTime(JULIAN_1970, 1_000_000))));
    write(
        "b",
        schema,
        List.of(
            row(schema, 2).append("seen", asSparkWrites(FAR_DAY * DAY_MICROS + 3_600_000_000L)),
            row(schema, 3).append("seen", new NanoTime((int) FAR_DAY + JULIAN_1970, 0)),
            row(schema, 4)
                .append(
                    "seen",
                    new NanoTime((int) LocalDate.of(-70_000, 1, 2).toEpochDay() + JULIAN_1970, 0)),
            row(schema, 5),
            row(schema, 6).append("seen", new NanoTime(2_000_000_000, 5))));

    RunReport report = pipeline.run();

    assertThat(pipeline.tables().lines("main.items", "id", "seen"))
        .as("%s", report)
        .containsExactly(
            "1 | 1970-01-01T00:00:00.001",
            "2 | +290000-12-30T01:00",
            "3 | +290000-12-30T00:00",
            "4 | -70000-01-02T00:00",
            "5 | NULL");
    assertThat(pipeline.tables().lines("varve.rejects", "reason", "raw"))
        .containsExactly(
            "seen: the INT96 of Julian day 2000000000 and 5 ns lies beyond the range of a timestamp"
                + " | {\"id\":\"6\",\"seen\":\"Julian day 2000000000 and 5 ns\"}");
  }

  @Test
  void nestedInt96IsReadAlike() throws IOException {
    MessageType schema =
        MessageTypeParser.parseMessageType(
            """
            message m {required int32 id; optional group log {
              optional group times (LIST) {repeated group list {optional int96 element;}}
              optional group named (MAP) {repeated group key_value {required binary key (STRING); optional int96 value;}}
            }}\
            """);
    Group far = row(schema, 1);
    Group log = far.addGroup("log");
    log.addGroup("times").addGroup("list").append("element", asSparkWrites(FAR_DAY * DAY_MICROS));
    log.addGroup("named")
        .addGroup("key_value")
        .append("key", "k")
        .append("value", new NanoTime(JULIAN_1970, 0));
    Group beyond = row(schema, 2);
    beyond
        .addGroup("log")
        .addGroup("named")
        .addGroup("key_value")
        .append("key", "k")
        .append("value", new NanoTime(Integer.MIN_VALUE, 0));
    write("a", schema, List.of(far, beyond));

    RunReport report = pipeline.run();

    assertThat(pipeline.tables().lines("main.items", "log"))
        .as("%s", report)
        .singleElement()
        .asString()
        .contains("+290000-12-30T00:00", "1970-01-01T00:00");
    assertThat(pipeline.tables().lines("varve.rejects", "reason"))
        .singleElement()
        .asString()
        .startsWith("log: the INT96 of Julian day -2147483648");
  }

  @Test
  void geometryAndGeographyKeepTheirBytes() throws IOException {
    MessageType schema =
        Types.buildMessage()
            .required(PrimitiveTypeName.INT32)
            .named("id")
            .optional(PrimitiveTypeName.BINARY)
            .as(LogicalTypeAnnotation.geometryType("EPSG:3857"))
            .named("shape")
            .optional(PrimitiveTypeName.BINARY)
            .as(LogicalTypeAnnotation.geographyType())
            .named("place")
            .optional(PrimitiveTypeName.BINARY)
            .named("outline")
            .named("m");
    Binary point = Binary.fromConstantByteArray(HexFormat.of().parseHex(BIG_ENDIAN_POINT));
    String geoParquet =
        """
        {"version":"1.1.0","primary_column":"outline","columns":{"outline":{"encoding":"WKB","geometry_types":[]}}}\
        """;
    write(
        "a",
        schema,
        List.of(
            row(schema, 1).append("shape", point).append("place", point).append("outline", point)),
        writer -> writer.withExtraMetaData(Map.of("geo", geoParquet)));

    RunReport report = pipeline.run();

    assertThat(pipeline.tables().lines("main.items", "shape", "place", "outline"))
        .as("%s", report)
        .containsExactly(String.join(" | ", BIG_ENDIAN_POINT, BIG_ENDIAN_POINT, BIG_ENDIAN_POINT));
  }

  @Test
  void encodingThatCannotBeReadIsNamed() throws IOException {
    MessageType schema =
        MessageTypeParser.parseMessageType(
            "message m {required int32 id; optional fixed_len_byte_array(4) code;}");
    write(
        "a",
        schema,
        List.of(row(schema, 1).append("code", Binary.fromString("abcd"))),
        writer -> writer.withDictionaryEncoding(false).withByteStreamSplitEncoding("code", true));

    assertThat(pipeline.run().tables().get(0).problems())
        .singleElement()
        .asString()
        .contains("a.parquet", "column 'code' has the encoding BYTE_STREAM_SPLIT")
        .doesNotContain("damaged");
  }

  /** The sum overflows for the last years that Spark can hold. */
  private static NanoTime asSparkWrites(long micros) {
    long julian = micros + JULIAN_1970 * DAY_MICROS;
    return new NanoTime((int) (julian / DAY_MICROS), julian % DAY_MICROS * 1000);
  }

  private static Group row(MessageType schema, int id) {
    return new SimpleGroup(schema).append("id", id);
  }

  private void write(String name, MessageType schema, List<Group> rows) throws IOException {
    write(name, schema, rows, UnaryOperator.identity());
  }

  private void write(
      String name,
      MessageType schema,
      List<Group> rows,
      UnaryOperator<ExampleParquetWriter.Builder> options)
      throws IOException {
    Path file = pipeline.sourceFolder().resolve("items/" + name + ".parquet");
    try (ParquetWriter<Group> writer =
        options
            .apply(ExampleParquetWriter.builder(new LocalOutputFile(file)).withType(schema))
            .build()) {
      for (Group row : rows) {
        writer.write(row);
      }
    }
  }
}
