package dev.varve.internal.pipeline.ingest;

import static dev.varve.internal.base.sql.Sql.literal;
import static dev.varve.internal.base.sql.Sql.number;
import static java.util.stream.Collectors.groupingBy;

import dev.varve.internal.base.schema.Column;
import dev.varve.internal.base.schema.Conversion;
import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.schema.TextValues;
import dev.varve.internal.base.schema.TimeText;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.pipeline.source.Input;
import dev.varve.internal.pipeline.source.Operations;
import dev.varve.internal.pipeline.source.Slice;
import dev.varve.internal.pipeline.source.UnreadableInput;
import dev.varve.internal.state.ledger.ImportMark;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * A slice of another pipeline's history, as it comes from a file or from its rejects. Each row is a
 * change at the start of its version. {@link VersionEnds} adds the deletes.
 */
record ImportedSlice(Slice slice, ImportMark mark) {
  /** The end of a version that has none. */
  static final long OPEN = Long.MAX_VALUE;

  private static final List<String> OPERATION_NAMES = List.of("op", "__op");

  /** Empty for the source's rows, and for those that have been logged as changes already. */
  static Optional<ImportedSlice> of(Slice slice) {
    return Optional.ofNullable(slice.inputs().get(0).origin().imported())
        .filter(mark -> !slice.isEvents())
        .map(mark -> new ImportedSlice(slice, mark));
  }

  /** Cuts a slice up so that no import shares one with other input. */
  static List<Slice> apart(Slice slice) {
    Map<Optional<ImportMark>, List<Input>> byImport =
        slice.inputs().stream()
            .collect(
                groupingBy(
                    input -> Optional.ofNullable(input.origin().imported()),
                    LinkedHashMap::new,
                    Collectors.toList()));
    return byImport.size() <= 1
        ? List.of(slice)
        : byImport.values().stream().map(slice::only).toList();
  }

  /**
   * An export as text has lost its types, and must not cost the table its own. So a column's type
   * holds for text of which every value fits it.
   */
  Slice inTypesOf(Session session, Schema schema, TableSettings settings) {
    Map<Integer, Type> types = new LinkedHashMap<>();
    for (int i = 0; i < slice.fields().size(); i++) {
      Type type =
          schema.column(slice.fields().get(i).name()).map(Column::type).orElse(Scalar.UNKNOWN);
      if (slice.isUntyped(i)
          && !slice.readAs().containsKey(i)
          && type != Scalar.UNKNOWN
          && type != Scalar.STRING) {
        types.put(i, type);
      }
    }
    if (types.isEmpty()) {
      return slice;
    }
    Map<Integer, Type> fitting = new HashMap<>(slice.readAs());
    fitting.putAll(types);
    session.forEach(
        Sql.of(
            "SELECT %s FROM %s",
            Sql.list(
                types.entrySet(),
                field ->
                    Sql.of(
                        "bool_or(%s <> %s AND %s IS NULL)",
                        Slice.alias(field.getKey()),
                        literal(settings.capture().unavailable()),
                        TextValues.parse(
                            Slice.alias(field.getKey()),
                            field.getValue(),
                            settings.capture().times()))),
            slice.rows().relation(session)),
        row -> {
          int column = 1;
          for (int field : types.keySet()) {
            if (row.getBoolean(column++)) {
              fitting.remove(field);
            }
          }
        });
    return slice.readingAs(fitting);
  }

  /**
   * The roles of an import's fields, given those that they would have in the source. What the other
   * pipeline kept of the capture says nothing of its versions, and is left out.
   */
  static FieldRoles roles(Slice slice, FieldRoles inSource, TableSettings settings, Schema schema) {
    ImportedSlice versions = of(slice).orElse(null);
    return new FieldRoles(
        null,
        versions == null ? null : Integer.valueOf(versions.field(versions.mark.validFrom())),
        List.of(),
        inSource.data().stream()
            .filter(
                i ->
                    versions == null
                        || versions.isData(slice.fields().get(i).name(), settings, schema))
            .toList(),
        Map.of());
  }

  private boolean isData(String name, TableSettings settings, Schema schema) {
    String declared = settings.capture().operation();
    boolean operation =
        Names.contains(declared == null ? OPERATION_NAMES : List.of(declared), name)
            && schema.indexOf(name) < 0;
    return settings.isKey(name) || !(operation || mark.isBookkeeping(name));
  }

  int endField() {
    return field(mark.validTo());
  }

  /** How a version's two times are read, given how the table's are. */
  TimeText times(TimeText table) {
    return new TimeText(ZoneId.of(mark.zone()), table.format(), table.dayFirst(), table.form());
  }

  /** NULL where the column that marks deletes says neither yes nor no. */
  Sql operation() {
    return deletedText()
        .map(
            text ->
                Sql.of(
                    """
                    CASE WHEN lower(trim(%1$s)) IN ('true', 't', 'yes', 'y', '1') THEN 'delete'
                         WHEN coalesce(lower(trim(%1$s)) IN ('false', 'f', 'no', 'n', '0', ''), true) THEN 'insert' END\
                    """,
                    text))
        .orElse(literal(Operations.INSERT));
  }

  /**
   * SQL for {@code ends}: {@link #OPEN}, or the time in the column, or NULL if that cannot be read.
   */
  Sql end(Sql read, long now) {
    return Sql.of(
        """
        CASE WHEN coalesce(lower(trim(%1$s)) IN ('', 'null', '\\n', 'infinity'), true) OR %2$s > %3$s
             THEN %4$s ELSE %2$s END\
        """,
        text(endField()), read, number(now), number(OPEN));
  }

  /** Branches of a CASE over {@code op}, {@code stamp} and {@code ends}. */
  Sql problems() {
    Sql start = text(field(mark.validFrom()));
    Sql end = text(endField());
    List<Sql> cases = new ArrayList<>();
    cases.add(
        Sql.of(
            "WHEN coalesce(trim(%s), '') = '' THEN %s",
            start, literal("the version has no " + mark.validFrom())));
    cases.add(
        CheckedSlice.when(
            Sql.of("ends IS NULL"),
            "the end",
            end,
            "cannot be read; time_format can name its form"));
    cases.add(
        CheckedSlice.when(
            Sql.of("%s < stamp", VersionEnds.nextStart(mark)),
            "the end",
            end,
            "is before the start of its version"));
    deletedText()
        .ifPresent(
            text ->
                cases.add(
                    CheckedSlice.when(
                        Sql.of("op IS NULL"),
                        mark.deleted() + ":",
                        text,
                        "is neither true nor false")));
    return Sql.join("\n", cases);
  }

  private Optional<Sql> deletedText() {
    return Optional.ofNullable(mark.deleted())
        .map(name -> Names.indexOf(Field.names(slice.fields()), name))
        .filter(field -> field >= 0)
        .map(this::text);
  }

  private Sql text(int field) {
    return Conversion.toText(Slice.alias(field), slice.fields().get(field).type());
  }

  private int field(String name) {
    List<String> names = Field.names(slice.fields());
    int field = Names.indexOf(names, name);
    if (field < 0) {
      throw UnreadableInput.all(
          slice.inputs(),
          "it has no column '%s'. Its columns are %s".formatted(name, String.join(", ", names)));
    }
    return field;
  }
}
