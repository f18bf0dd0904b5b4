package dev.varve.hudi;

import static dev.varve.internal.base.sql.Sql.identifier;
import static dev.varve.internal.base.sql.Sql.literal;
import static java.util.stream.Collectors.joining;

import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.format.NewFile;
import dev.varve.internal.format.StoredField;
import dev.varve.internal.format.Write;
import dev.varve.internal.format.parquet.ParquetWriter;
import dev.varve.internal.format.parquet.Scan;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Writes a staged file again as a Hudi base file. Each row must name its file and its commit, and
 * neither is known while the rows are being worked out.
 */
final class Stamper {
  /** A longer value is not worth carrying in every entry of the journal. */
  private static final int LONGEST_BOUND = 200;

  private static final Set<Type> BOUNDED =
      Set.of(Type.Scalar.INT, Type.Scalar.LONG, Type.Scalar.STRING);

  private final Session session;
  private final Write write;
  private final Shape shape;
  private final TableFolder folder;
  private final String instant;
  private int files;

  Stamper(Session session, Write write, Shape shape, TableFolder folder, String instant) {
    this.session = session;
    this.write = write;
    this.shape = shape;
    this.folder = folder;
    this.instant = instant;
  }

  /** Puts the new file in the table's folder, and leaves the staged one for another try. */
  BaseFile place(NewFile staged) {
    BaseFile.Name name = BaseFile.Name.fresh(Partitions.path(shape, staged.partition()), instant);
    List<StoredField> columns = new ArrayList<>(StoredColumns.META);
    columns.addAll(StoredColumns.of(shape));
    List<String> values = new ArrayList<>(metaValues(name));
    shape.fields().forEach(field -> values.add(alias(field)));
    for (int i = 0; i < shape.partitioning().size(); i++) {
      if (Partitions.addsColumn(shape.partitioning().get(i))) {
        values.add(
            "CAST(%s AS %s)"
                .formatted(
                    literal(staged.partition().get(i)), columns.get(values.size()).type().sql()));
      }
    }
    String rows = scan(staged);
    String query =
        IntStream.range(0, values.size())
            .mapToObj(i -> values.get(i) + " AS " + identifier(columns.get(i).name()))
            .collect(joining(", ", "SELECT ", " FROM " + rows));
    Path file = new ParquetWriter(session, write.shape()).oneFile(query, columns);
    BaseFile placed = new BaseFile(name, staged.rows(), file.toFile().length(), ranges(rows));
    folder.move(file, name.path());
    return placed;
  }

  private String scan(NewFile staged) {
    List<StoredField> read =
        Stream.concat(
                Stream.of(StoredColumns.COMMIT_TIME, StoredColumns.SEQUENCE),
                shape.fields().stream().map(StoredColumns::of))
            .toList();
    Scan scan = new Scan(read, List.of(staged.staged()));
    read.forEach(field -> scan.column(alias(field), new Field(field.name(), field.type())));
    return scan.relation();
  }

  /** A row that was only copied keeps its commit, so that incremental queries pass over it. */
  private List<String> metaValues(BaseFile.Name name) {
    String sequence =
        "coalesce(%s, %s || pos)"
            .formatted(alias(StoredColumns.SEQUENCE), literal(instant + "_" + files++ + "_"));
    return List.of(
        "coalesce(%s, %s)".formatted(alias(StoredColumns.COMMIT_TIME), literal(instant)),
        sequence,
        shape.key().isEmpty() ? sequence : recordKey(),
        literal(name.partition()),
        literal(name.file()));
  }

  /** As Hudi's key generators spell it. */
  private String recordKey() {
    List<StoredField> key = shape.key().stream().map(shape::field).toList();
    return key.size() == 1
        ? keyPart(key.get(0))
        : key.stream()
            .map(field -> literal(StoredColumns.name(field.name()) + ":") + ", " + keyPart(field))
            .collect(joining(", ',', ", "concat(", ")"));
  }

  private static String keyPart(StoredField field) {
    boolean isTime =
        field.type() == Type.Scalar.TIMESTAMP || field.type() == Type.Scalar.TIMESTAMPTZ;
    String text = "CAST(%s(%s) AS VARCHAR)".formatted(isTime ? "epoch_us" : "", alias(field));
    return field.type() == Type.Scalar.STRING
        ? "CASE %1$s WHEN '' THEN '__empty__' ELSE coalesce(%1$s, '__null__') END".formatted(text)
        : "coalesce(" + text + ", '__null__')";
  }

  private Map<Integer, BaseFile.Range> ranges(String rows) {
    List<StoredField> lookups =
        shape.fields().stream()
            .filter(f -> Names.contains(shape.lookups(), f.name()) && BOUNDED.contains(f.type()))
            .toList();
    Map<Integer, BaseFile.Range> ranges = new TreeMap<>();
    if (!lookups.isEmpty()) {
      session.forEach(
          "SELECT %s FROM %s"
              .formatted(Sql.list(lookups, f -> "min(%1$s), max(%1$s)".formatted(alias(f))), rows),
          row -> {
            for (int i = 0; i < lookups.size(); i++) {
              String least = row.getString(2 * i + 1);
              String greatest = row.getString(2 * i + 2);
              if (least != null && Math.max(least.length(), greatest.length()) <= LONGEST_BOUND) {
                ranges.put(lookups.get(i).id(), new BaseFile.Range(least, greatest));
              }
            }
          });
    }
    return ranges;
  }

  private static String alias(StoredField field) {
    return "s" + field.id();
  }
}
