package dev.varve.hudi;

import static dev.varve.internal.base.sql.Sql.identifier;
import static dev.varve.internal.base.sql.Sql.literal;
import static dev.varve.internal.base.sql.Sql.number;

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
 * Rewrites a staged file as a Hudi base file, adding Hudi's metadata columns. Each row must name
 * its file and its commit, and neither is known while the rows are being worked out.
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
    List<Sql> values = new ArrayList<>(metaValues(name));
    shape.fields().forEach(field -> values.add(alias(field)));
    for (int i = 0; i < shape.partitioning().size(); i++) {
      if (Partitions.addsColumn(shape.partitioning().get(i))) {
        values.add(
            Sql.of(
                "CAST(%s AS %s)",
                literal(staged.partition().get(i)), columns.get(values.size()).type()));
      }
    }
    Sql rows = scan(staged);
    List<Sql> named =
        IntStream.range(0, values.size())
            .mapToObj(i -> Sql.of("%s AS %s", values.get(i), identifier(columns.get(i).name())))
            .toList();
    Sql query = Sql.of("SELECT %s FROM %s", Sql.list(named), rows);
    Path file = new ParquetWriter(session, write.shape()).oneFile(query, columns);
    BaseFile placed = new BaseFile(name, staged.rows(), file.toFile().length(), ranges(rows));
    folder.move(file, name.path());
    return placed;
  }

  private Sql scan(NewFile staged) {
    List<StoredField> read =
        Stream.concat(
                Stream.of(StoredColumns.COMMIT_TIME, StoredColumns.SEQUENCE),
                shape.fields().stream().map(StoredColumns::of))
            .toList();
    Scan scan = new Scan(read, List.of(staged.staged()));
    read.forEach(field -> scan.column(alias(field), new Field(field.name(), field.type())));
    return scan.relation().sql();
  }

  /** A row that was only copied keeps its commit, so that incremental queries pass over it. */
  private List<Sql> metaValues(BaseFile.Name name) {
    Sql sequence =
        Sql.of(
            "coalesce(%s, %s || pos)",
            alias(StoredColumns.SEQUENCE), literal(instant + "_" + files++ + "_"));
    return List.of(
        Sql.of("coalesce(%s, %s)", alias(StoredColumns.COMMIT_TIME), literal(instant)),
        sequence,
        shape.key().isEmpty() ? sequence : recordKey(),
        literal(name.partition()),
        literal(name.file()));
  }

  /** As Hudi's key generators spell it. */
  private Sql recordKey() {
    List<StoredField> key = shape.key().stream().map(shape::field).toList();
    if (key.size() == 1) {
      return keyPart(key.get(0));
    }
    List<Sql> parts =
        key.stream()
            .map(
                field ->
                    Sql.of(
                        "%s, %s", literal(StoredColumns.name(field.name()) + ":"), keyPart(field)))
            .toList();
    return Sql.of("concat(%s)", Sql.join(", ',', ", parts));
  }

  private static Sql keyPart(StoredField field) {
    boolean isTime =
        field.type() == Type.Scalar.TIMESTAMP || field.type() == Type.Scalar.TIMESTAMPTZ;
    Sql text =
        Sql.of("CAST(%s AS VARCHAR)", isTime ? Sql.of("epoch_us(%s)", alias(field)) : alias(field));
    return field.type() == Type.Scalar.STRING
        ? Sql.of("CASE %1$s WHEN '' THEN '__empty__' ELSE coalesce(%1$s, '__null__') END", text)
        : Sql.of("coalesce(%s, '__null__')", text);
  }

  private Map<Integer, BaseFile.Range> ranges(Sql rows) {
    List<StoredField> lookups =
        shape.fields().stream()
            .filter(f -> Names.contains(shape.lookups(), f.name()) && BOUNDED.contains(f.type()))
            .toList();
    Map<Integer, BaseFile.Range> ranges = new TreeMap<>();
    if (!lookups.isEmpty()) {
      session.forEach(
          Sql.of(
              "SELECT %s FROM %s",
              Sql.list(lookups, f -> Sql.of("min(%1$s), max(%1$s)", alias(f))), rows),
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

  private static Sql alias(StoredField field) {
    return Sql.of("s%s", number(field.id()));
  }
}
