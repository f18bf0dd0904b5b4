package dev.varve.events;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static org.apache.kafka.connect.data.Schema.INT64_SCHEMA;
import static org.apache.kafka.connect.data.Schema.OPTIONAL_INT64_SCHEMA;
import static org.apache.kafka.connect.data.Schema.OPTIONAL_STRING_SCHEMA;
import static org.apache.kafka.connect.data.Schema.STRING_SCHEMA;
import static org.apache.parquet.column.ParquetProperties.WriterVersion.PARQUET_1_0;
import static org.apache.parquet.column.ParquetProperties.WriterVersion.PARQUET_2_0;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.RunReport;
import dev.varve.testing.FreshLake;
import dev.varve.testing.Story;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorOutputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.compress.SnappyCodec;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The same events give the same tables, whatever holds them. */
class ContainersTest extends Story {
  private static final long SEED = Long.getLong("varve.seed", 21);
  private static final List<String> TABLES = List.of("orders", "refunds");
  private static final List<String> TEXTS = List.of("a}{b", "", "é,\"\n", "007", "{\"string\":1}");

  /** What the schema says, for the containers that carry none. */
  private static final String DECLARED =
      "{columns: {qty: int, total: 'decimal(12,2)', fee: 'decimal(9,3)', born: date, seen:"
          + " timestamp(6), ratio: double, photo: binary, tags: 'string[]', box: 'struct(w"
          + " long)'}}";

  private static final Schema BOX =
      SchemaBuilder.struct().name("shop.Box").optional().field("w", OPTIONAL_INT64_SCHEMA).build();

  private static final Schema SOURCE =
      SchemaBuilder.struct()
          .name("io.debezium.connector.postgresql.Source")
          .field("connector", STRING_SCHEMA)
          .field("ts_ms", INT64_SCHEMA)
          .field("snapshot", SchemaBuilder.string().optional().defaultValue("false").build())
          .field("schema", STRING_SCHEMA)
          .field("table", STRING_SCHEMA)
          .field("lsn", OPTIONAL_INT64_SCHEMA)
          .build();

  private record Change(String table, String op, long time, Map<String, @Nullable Object> row) {}

  private interface Writer {
    void write(List<Struct> events, Path file) throws IOException;
  }

  private interface Packer {
    OutputStream around(OutputStream file) throws IOException;
  }

  private final Random random = new Random(SEED);
  private final List<Change> changes = randomChanges();
  private final List<String> namespaces = new ArrayList<>();

  @Test
  @Tag("slow")
  void everyContainerGivesTheSameTables() throws IOException {
    envelopes("lines", (events, file) -> Files.write(file, Containers.json(events, Map.of())));
    envelopes(
        "one_array",
        (events, file) ->
            Files.writeString(
                file, "[" + String.join(",", Containers.json(events, Map.of())) + "]"));
    envelopes("bare_firehose", this::asFirehose);
    envelopes("bare_console", (events, file) -> Files.write(file, Containers.avroJson(events)));
    envelopes("avro", this::asAvroInEachCodec);
    envelopes(
        "sink",
        (events, file) ->
            Containers.parquet(events, file, PARQUET_1_0, CompressionCodecName.SNAPPY));
    flattened(
        "parquet",
        (events, file) -> Containers.parquet(events, file, PARQUET_2_0, CompressionCodecName.ZSTD));
    flattened("flat_avro", (events, file) -> Files.write(file, Containers.avro(events, "snappy")));
    flattened(
        "bare_flat_console", (events, file) -> Files.write(file, Containers.avroJson(events)));
    flattened(
        "bare_csv",
        (events, file) -> pack(file, BZip2CompressorOutputStream::new, Containers.csv(events)));
    pipeline.settings("defaults: {key: id}\ntables:\n" + declarations());

    assertThat(run().notes()).isEmpty();

    for (String table : TABLES) {
      assertThat(query("select id, name, total from lines." + table)).isEqualTo(lastRows(table));
    }
    Map<String, List<String>> histories = histories();
    assertThat(histories).containsOnlyKeys(namespaces);
    histories.forEach(
        (namespace, versions) ->
            assertThat(versions)
                .as("%s, seed %d", namespace, SEED)
                .isEqualTo(histories.get("lines")));
  }

  @Test
  void parquetWithoutAnAvroSchemaIsTypedByItsOwn() {
    table("key: id");
    parquet(
        "topic/a.parquet",
        """
        select 'c' op, {'schema': 'main', 'table': 'items', 'ts_ms': 1709287200000} source,
          {'id': 1, 'total': 19.90::decimal(9,2), 'born': date '2001-02-03', 'big': 18446744073709551615::ubigint,
           'seen': timestamptz '2024-03-01 10:00:00.5+00', 'tags': [['a', null]], 'attrs': map {'k': 7},
           'uid': '00000000-0000-0001-8000-000000000002'::uuid} as after\
        """);

    run();

    assertThat(
            query(
                "select total, born, big, epoch_ms(seen), tags[1][1], len(tags[1]), attrs['k'], uid"
                    + " from items"))
        .containsExactly(
            "19.90 | 2001-02-03 | 18446744073709551615 | 1709287200500 | a | 2 | 7 |"
                + " 00000000-0000-0001-8000-000000000002");
  }

  @Test
  void settingsMayNameTheColumnsThatFlatteningAdds() {
    table("key: id, time: __ts_ms, operation: __op, null_value: NIL");
    file(
        "items/a.csv",
        "id;v;__op;__deleted;__source_ts_ms;__ts_ms",
        "1;NIL;c;false;%d;%d".formatted(Debezium.day(1), Debezium.day(2)),
        "1;;d;True;%d;%d".formatted(Debezium.day(3), Debezium.day(4)));

    assertThat(run().notes()).isEmpty();

    assertThat(history("id")).containsExactly("1 | 2..4");
    assertThat(query("select id from items__changes where v::varchar is not null")).isEmpty();
  }

  @Test
  void otherDialectsAreKnownInParquet() {
    table("key: id");
    parquet(
        "topic/a.parquet",
        "select 'main' as database, 'items' as table, 'insert' as type, 1709287200 as ts, 5 as xid,"
            + " true as commit, {'id': 1, 'v': 'a'} as data");

    run();

    assertThat(mirror("id", "v")).containsExactly("1 | a");
  }

  @Test
  void rowsOnOneLineApplyInTheirOrder() {
    table("key: id");
    List<String> rows =
        IntStream.range(0, 3000)
            .mapToObj(i -> "{\"id\":%d,\"v\":%d}".formatted(i % 3, i * 7919 % 1000))
            .toList();
    pipeline.write("items/a.json", "[" + String.join(",", rows) + "]");

    run();

    assertThat(mirror("id", "v")).containsExactly("0 | 243", "1 | 162", "2 | 81");
    assertThat(query("select count(distinct _row) from items__changes")).containsExactly("3000");
  }

  @Test
  void aConcatenatedFileThatWasCutGivesTheTablesOfTheWhole() throws IOException {
    table("key: id");
    String whole =
        IntStream.rangeClosed(1, 6)
            .mapToObj(day -> Debezium.change("c", day, "{'id':%d,'v':%d}".formatted(day % 2, day)))
            .collect(joining());
    int cut = whole.length() * 3 / 4;
    pipeline.write("items/a", whole.substring(0, cut));
    run();
    Files.writeString(pipeline.sourceFolder().resolve("items/a"), whole.substring(cut), APPEND);
    run();

    assertThat(mirror("id", "v")).containsExactly("0 | 6", "1 | 5");
    FreshLake.assertSame(pipeline, "main.items");
  }

  @Test
  void aFileThatIsCutWithinItsOnlyTombstoneWaitsForTheRest() {
    pipeline.write("db.main.items/a.json", "{\"id\":1}\tnu");

    RunReport report = pipeline.run();

    assertThat(problems(report)).contains("a.json", "in the middle of its first message");
    assertThat(report.tables()).allMatch(table -> table.rowsRejected() == 0);
  }

  @Test
  void aFileThatIsPackedAfterItWasTakenIsNotTakenAgain() throws IOException {
    file("items/a.csv", "id,ts", "1,2024-03-01");
    run();
    Path plain = pipeline.sourceFolder().resolve("items/a.csv");
    pack(
        plain.resolveSibling("a.csv.bz2"),
        BZip2CompressorOutputStream::new,
        Files.readAllBytes(plain));
    Files.delete(plain);
    run();

    assertThat(query("select id from items__changes")).containsExactly("1");
  }

  @Test
  void nullsThatTheConverterReplacesAreNoticed() {
    table("key: id");
    Schema row =
        SchemaBuilder.struct()
            .name("pg.main.items.Value")
            .optional()
            .field("id", INT64_SCHEMA)
            .field("status", SchemaBuilder.string().optional().defaultValue("new").build())
            .build();
    Struct withNull = new Struct(row).put("id", 1L);
    Struct withDefault = new Struct(row).put("id", 2L).put("status", "new");

    file("a.json", converted(withDefault, false));
    assertThat(run().notes()).isEmpty();

    file("b.json", converted(withNull, true));
    assertThat(run().notes())
        .singleElement()
        .asString()
        .contains("has sent NULL", "status", "replace.null.with.default=false");
  }

  private static String converted(Struct row, boolean replacesNulls) {
    Struct event = envelope("main", new Change("items", "c", 1, Map.of()), row);
    return Containers.json(List.of(event), Map.of("replace.null.with.default", replacesNulls))
        .get(0);
  }

  private void asFirehose(List<Struct> events, Path file) throws IOException {
    SnappyCodec codec = new SnappyCodec();
    Configuration smallBlocks = new Configuration(false);
    smallBlocks.setInt("io.compression.codec.snappy.buffersize", 4096);
    codec.setConf(smallBlocks);
    byte[] joined = String.join("", Containers.jsonWithoutSchema(events)).getBytes(UTF_8);
    pack(file, codec::createOutputStream, joined);
  }

  private void asAvroInEachCodec(List<Struct> events, Path file) throws IOException {
    List<String> codecs = List.of("null", "deflate", "snappy", "bzip2", "zstandard");
    int each = events.size() / codecs.size();
    try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(file))) {
      for (int i = 0; i < codecs.size(); i++) {
        zip.putNextEntry(new ZipEntry(codecs.get(i) + ".avro"));
        zip.write(Containers.avro(events.subList(i * each, (i + 1) * each), codecs.get(i)));
      }
    }
  }

  private static void pack(Path file, Packer packer, byte[] contents) throws IOException {
    try (OutputStream out = packer.around(Files.newOutputStream(file))) {
      out.write(contents);
    }
  }

  private void envelopes(String namespace, Writer writer) throws IOException {
    Schema row = columns(namespace).optional().build();
    write(namespace, writer, change -> envelope(namespace, change, row(row, change)));
  }

  private void flattened(String namespace, Writer writer) throws IOException {
    SchemaBuilder fields = columns(namespace);
    Stream.of("__op", "__deleted", "__schema", "__table")
        .forEach(name -> fields.field(name, OPTIONAL_STRING_SCHEMA));
    Stream.of("__source_ts_ms", "__lsn").forEach(name -> fields.field(name, OPTIONAL_INT64_SCHEMA));
    Schema schema = fields.build();
    write(
        namespace,
        writer,
        change ->
            row(schema, change)
                .put("__op", change.op())
                .put("__deleted", String.valueOf(change.op().equals("d")))
                .put("__schema", namespace)
                .put("__table", change.table())
                .put("__source_ts_ms", change.time())
                .put("__lsn", change.time()));
  }

  /** The files' names say nothing, so their contents must. */
  private void write(String namespace, Writer writer, Function<Change, Struct> event)
      throws IOException {
    namespaces.add(namespace);
    Path folder = Files.createDirectories(pipeline.sourceFolder().resolve("topics"));
    writer.write(changes.stream().map(event).toList(), folder.resolve(namespace));
  }

  private String declarations() {
    return namespaces.stream()
        .filter(namespace -> namespace.startsWith("bare_"))
        .flatMap(
            namespace ->
                TABLES.stream().map(table -> "  %s.%s: %s".formatted(namespace, table, DECLARED)))
        .collect(joining("\n"));
  }

  /** The versions of both tables with their columns' types, by namespace. */
  private Map<String, List<String>> histories() {
    String versions =
        "select '%1$s', '%2$s', typeof(v), v::varchar from (select * exclude (_applied_at) from"
            + " %1$s.%2$s__history) v";
    String all =
        namespaces.stream()
            .flatMap(
                namespace -> TABLES.stream().map(table -> versions.formatted(namespace, table)))
            .collect(joining(" union all "));
    return query(all).stream()
        .map(line -> line.split(" ", 2))
        .collect(
            groupingBy(
                parts -> parts[0], Collectors.mapping(parts -> parts[1], Collectors.toList())));
  }

  private List<String> lastRows(String table) {
    Map<Object, Change> last = new HashMap<>();
    changes.stream()
        .filter(change -> change.table().equals(table))
        .forEach(change -> last.put(requireNonNull(change.row().get("id")), change));
    return last.values().stream()
        .filter(change -> !change.op().equals("d"))
        .map(
            change ->
                Stream.of("id", "name", "total")
                    .map(column -> Objects.toString(change.row().get(column), "NULL"))
                    .collect(joining(" | ")))
        .sorted()
        .toList();
  }

  private static SchemaBuilder columns(String namespace) {
    return SchemaBuilder.struct()
        .name("pg." + namespace + ".all.Value")
        .field("id", INT64_SCHEMA)
        .field("name", OPTIONAL_STRING_SCHEMA)
        .field("qty", Schema.OPTIONAL_INT32_SCHEMA)
        .field("total", Decimal.builder(2).parameter("connect.decimal.precision", "12").build())
        .field(
            "fee",
            Decimal.builder(3).parameter("connect.decimal.precision", "9").optional().build())
        .field("born", SchemaBuilder.int32().name("io.debezium.time.Date").optional().build())
        .field(
            "seen",
            SchemaBuilder.int64().name("io.debezium.time.MicroTimestamp").optional().build())
        .field("ratio", Schema.OPTIONAL_FLOAT64_SCHEMA)
        .field("photo", Schema.OPTIONAL_BYTES_SCHEMA)
        .field("tags", SchemaBuilder.array(STRING_SCHEMA).optional().build())
        .field("box", BOX);
  }

  private static Struct row(Schema schema, Change change) {
    Struct row = new Struct(schema);
    change.row().forEach(row::put);
    return row;
  }

  private static Struct envelope(String namespace, Change change, Struct row) {
    Schema schema =
        SchemaBuilder.struct()
            .name("pg." + namespace + ".all.Envelope")
            .field("before", row.schema())
            .field("after", row.schema())
            .field("source", SOURCE)
            .field("op", STRING_SCHEMA)
            .field("ts_ms", OPTIONAL_INT64_SCHEMA)
            .build();
    return new Struct(schema)
        .put(change.op().equals("d") ? "before" : "after", row)
        .put(
            "source",
            new Struct(SOURCE)
                .put("connector", "postgresql")
                .put("ts_ms", change.time())
                .put("schema", namespace)
                .put("table", change.table())
                .put("lsn", change.time()))
        .put("op", change.op())
        .put("ts_ms", change.time());
  }

  private List<Change> randomChanges() {
    List<Change> all = new ArrayList<>();
    Set<String> live = new HashSet<>();
    for (int i = 0; i < 80; i++) {
      String table = TABLES.get(random.nextInt(TABLES.size()));
      long id = random.nextInt(8);
      String op = live.add(table + id) ? "c" : random.nextInt(4) == 0 ? "d" : "u";
      if (op.equals("d")) {
        live.remove(table + id);
      }
      all.add(new Change(table, op, Debezium.day(1) + 1000L * i, randomRow(id)));
    }
    return all;
  }

  private Map<String, @Nullable Object> randomRow(long id) {
    byte[] photo = new byte[1 + random.nextInt(5)];
    random.nextBytes(photo);
    Map<String, @Nullable Object> row = new LinkedHashMap<>();
    row.put("name", TEXTS.get(random.nextInt(TEXTS.size())));
    row.put("qty", random.nextInt());
    row.put("fee", BigDecimal.valueOf(random.nextInt(100_000), 3));
    row.put("born", random.nextInt(-9000, 30_000));
    row.put("seen", random.nextLong(2_000_000_000_000_000L));
    row.put("ratio", random.nextGaussian());
    row.put("photo", photo);
    row.put("tags", TEXTS.subList(0, random.nextInt(3)));
    row.put("box", new Struct(BOX).put("w", random.nextLong()));
    row.replaceAll((column, value) -> random.nextInt(5) == 0 ? null : value);
    row.put("id", id);
    row.put("total", BigDecimal.valueOf(random.nextInt(-50_000, 50_000), 2));
    return row;
  }
}
