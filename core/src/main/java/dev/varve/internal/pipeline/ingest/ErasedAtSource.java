package dev.varve.internal.pipeline.ingest;

import static dev.varve.internal.base.sql.Sql.identifier;

import dev.varve.internal.base.schema.Column;
import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Renames;
import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.schema.TextValues;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.config.FieldRule;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.pipeline.source.DecodedRows;
import dev.varve.internal.pipeline.source.Delivery;
import dev.varve.internal.pipeline.source.Slice;
import dev.varve.internal.state.changelog.ChangelogMarker;
import dev.varve.internal.state.erasures.ErasedHashes;
import dev.varve.internal.state.erasures.ErasedRows;
import dev.varve.internal.state.erasures.Erasures;
import dev.varve.internal.state.erasures.NamedField;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Marks the rows that have an erased value as their source sent them. Privacy settings may then
 * hash the column, compute it anew or leave it out, after which nothing would show that value.
 */
public final class ErasedAtSource {
  private static final String BARE = "erased_to_delete";
  private static final String GONE = "erased_whole";
  private static final String OLD = "erased_before";
  private static final Type NUMBER =
      new Type.Decimal(Type.Decimal.MAX_PRECISION, Type.Decimal.MAX_PRECISION / 2);

  private ErasedAtSource() {}

  /** Takes new input, before the privacy settings have acted on it. */
  public static Delivery mark(Session session, Catalog catalog, Ingest.Base base, Delivery read) {
    TableSettings settings = base.settings();
    ChangelogMarker state = base.state();
    if (settings.privacy().isEmpty()
        || read.rows().slices().isEmpty()
        || !(state == null
            ? new Erasures(session, catalog).hasKeys(base.name())
            : state.erasures())) {
      return read;
    }
    Renames renames =
        (state == null ? Renames.NONE : state.schema().renames())
            .plus(settings.columns().renames());
    ErasedRows erased =
        new ErasedHashes(session, catalog)
            .of(base.name(), new Schema(List.of(), renames), settings, List.of());
    DecodedRows rows = read.rows();
    List<Slice> slices =
        rows.slices().stream()
            .map(slice -> marked(marked(slice, erased, false), erased, true))
            .toList();
    return read.with(rows.with(slices, rows.malformed(), rows.rowsRead()), read.more());
  }

  /** Adds the marks to rows that lack them. */
  static Rows withMarks(Rows rows) {
    return rows.map(
        (task, some) -> {
          SelectList lacking = SelectList.of();
          marks().stream()
              .filter(mark -> !some.columns().contains(mark))
              .forEach(mark -> lacking.with(mark, Sql.FALSE));
          return some.with(lacking);
        });
  }

  static List<String> marks() {
    return List.of(BARE, GONE, OLD);
  }

  static Relation scrub(ErasedRows erased, Relation rows) {
    return erased.scrub(rows, identifier(BARE), identifier(GONE), identifier(OLD));
  }

  /** A slice's rows without those that are marked. */
  static Rows withoutMarked(Rows rows) {
    return withMarks(rows).where(Sql.of("NOT (%s)", Sql.any(marks(), Sql::identifier)));
  }

  /** Marks the rows by their own values, or by the {@code old} ones of their before-images. */
  private static Slice marked(Slice slice, ErasedRows erased, boolean old) {
    TableSettings settings = erased.settings();
    Renames renames = erased.schema().renames();
    List<Column> columns = new ArrayList<>();
    SelectList values = SelectList.of();
    for (int i = 0; i < slice.fields().size(); i++) {
      Field field = slice.fields().get(i);
      Optional<String> owner =
          settings.capture().beforeImageOf(field.name(), Field.names(slice.fields()));
      if (owner.isPresent() != old) {
        continue;
      }
      String name = renames.column(owner.orElse(field.name()));
      Sql given = Slice.alias(i);
      Map<Field, Sql> readings = new LinkedHashMap<>(Map.of(new Field(name, field.type()), given));
      Optional<Type> read = Optional.ofNullable(slice.readAs().get(i));
      Optional<Type> real = settings.columns().typeOf(name).or(() -> read);
      if (field.type() == Scalar.STRING && real.isPresent()) {
        readings.putIfAbsent(
            new Field(name, real.get()),
            TextValues.parse(given, real.get(), settings.capture().times()));
      } else if (slice.isUntyped(i) && !settings.isKey(name) && isHidden(name, settings, renames)) {
        // No column's type says what such text is, so it counts as the number that it looks like.
        readings.put(
            new Field(name, NUMBER),
            Sql.of(
                "CASE WHEN regexp_full_match(%s, '-?(0|[1-9]\\d*)\\.\\d+') THEN %s END",
                given, TextValues.parse(given, NUMBER, settings.capture().times())));
      }
      readings.forEach(
          (reading, value) -> {
            Column column = new Column(reading.name(), reading.type(), List.of(), List.of());
            if (isAmong(column, erased.fields(), renames, settings)) {
              values.with(Schema.alias(columns.size()), value);
              columns.add(column);
            }
          });
    }
    if (columns.isEmpty()) {
      return slice;
    }
    ErasedRows.InTasks known = erased.with(new Schema(columns, renames)).forTasks();
    return slice.with(
        slice
            .rows()
            .with(values)
            .map(
                (task, rows) -> {
                  ErasedRows own = known.in(task);
                  SelectList marks =
                      old
                          ? SelectList.of()
                              .with(
                                  OLD, Sql.of("%s OR %s", own.leavesDelete(), own.leavesNothing()))
                          : SelectList.of()
                              .with(BARE, own.leavesDelete())
                              .with(GONE, own.leavesNothing());
                  return rows.with(marks).without(values.names());
                }));
  }

  private static boolean isHidden(String column, TableSettings settings, Renames renames) {
    return FieldRule.ofRow(settings.privacy(), renames).member(column).action()
        != FieldRule.Action.KEEP;
  }

  private static boolean isAmong(
      Column column, List<String> fields, Renames renames, TableSettings settings) {
    Schema alone = new Schema(List.of(column), renames);
    return fields.stream().anyMatch(name -> new NamedField(name, alone, settings).exists());
  }
}
