package dev.varve.internal.command.verify;

import static dev.varve.internal.base.sql.Sql.identifier;
import static java.util.stream.Collectors.toSet;

import dev.varve.Finding.Check;
import dev.varve.VarveException;
import dev.varve.internal.base.schema.Conversion;
import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.schema.TextValues;
import dev.varve.internal.base.schema.TimeText;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.base.schema.Widening;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.command.verify.Findings.Fault;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.pipeline.source.Slice;
import dev.varve.internal.pipeline.source.files.ExportFiles;
import dev.varve.internal.state.changelog.TableLog;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * An export of a source table that verify compares a mirror with, read in the mirror's types.
 *
 * @param relation have each of the columns, and its {@link #misfit}
 * @param columns those that both have, by alias
 */
record ExportedTable(String name, Rows relation, Map<Sql, Field> columns, long rows)
    implements Serializable {
  private static final Set<Type> TIMESTAMPS = Set.of(Scalar.TIMESTAMP, Scalar.TIMESTAMPTZ);

  /** The column with the text of a value that the type cannot hold, and so cannot be equal. */
  static Sql misfit(Sql alias) {
    return identifier(alias.text() + "_misfit");
  }

  static ExportedTable read(Session session, TableLog log, Path path, Findings findings) {
    String name = String.valueOf(path.toAbsolutePath().normalize().getFileName());
    ExportFiles files =
        ExportFiles.read(
            session, path, log.settings(), new SourceProtection(session, log)::ofExport);
    findings.addRows(
        session,
        new Fault(Check.AGAINST, name + " has", "row", "that cannot be read"),
        files.malformed());

    Schema schema = log.schema();
    List<String> theirs =
        files.slices().stream()
            .flatMap(slice -> Field.names(slice.fields()).stream())
            .distinct()
            .toList();
    Set<Integer> shared = theirs.stream().map(schema::indexOf).collect(toSet());
    Map<Sql, Field> columns = new LinkedHashMap<>();
    List<String> onlyOurs = new ArrayList<>();
    for (int i = 0; i < schema.columns().size(); i++) {
      Field field = schema.columns().get(i).field();
      if (shared.contains(i)) {
        columns.put(Schema.alias(i), field);
      } else {
        onlyOurs.add(field.name());
      }
    }
    if (columns.isEmpty() || !columns.keySet().containsAll(log.key().aliases())) {
      throw VarveException.wrongSettings(
          "%s lacks %s of %s. Its columns are: %s.",
          name,
          log.settings().key().isEmpty() ? "every column" : "the key " + log.settings().key(),
          log.table(),
          String.join(", ", theirs));
    }
    noteOnlyIn(
        name, theirs.stream().filter(column -> schema.indexOf(column) < 0).toList(), findings);
    noteOnlyIn(log.table().toString(), onlyOurs, findings);
    List<Relation> queries =
        files.slices().stream().map(slice -> typed(session, slice, columns, log)).toList();
    return new ExportedTable(name, Rows.in(Relation.union(queries)), columns, files.rows());
  }

  private static void noteOnlyIn(String owner, List<String> columns, Findings findings) {
    if (!columns.isEmpty()) {
      findings.note(
          "Not compared, since only %s has them: %s.".formatted(owner, String.join(", ", columns)));
    }
  }

  private static Relation typed(
      Session session, Slice slice, Map<Sql, Field> columns, TableLog log) {
    List<Sql> aliases =
        slice.fields().stream()
            .map(field -> Schema.alias(log.schema().indexOf(field.name())))
            .toList();
    SelectList values = SelectList.of();
    SelectList misfits = SelectList.of();
    columns.forEach(
        (alias, field) -> {
          int position = aliases.indexOf(alias);
          Type type = position < 0 ? Scalar.UNKNOWN : slice.fields().get(position).type();
          Sql given = position < 0 ? Conversion.nullOf(type) : Slice.alias(position);
          values.with(alias, convert(given, type, field, log));
          misfits.with(
              misfit(alias),
              Sql.of("CASE WHEN %s IS NULL THEN %s END", alias, Conversion.toText(given, type)));
        });
    return slice
        .rows()
        .relation(session)
        .with(values)
        .select(SelectList.of(values.names()).and(misfits));
  }

  /** As in a run, a value that the table's type cannot hold becomes NULL. */
  private static Sql convert(Sql value, Type from, Field wanted, TableLog log) {
    Type to = wanted.type();
    if (Widening.orText(from, to).equals(to)
        || (TIMESTAMPS.contains(from) && TIMESTAMPS.contains(to))) {
      return log.schema().conversion().convert(wanted.name(), value, from, to);
    }
    Sql text = Conversion.toText(value, from);
    TimeText asInSource = log.settings().capture().times();
    TimeText standard = new TimeText(asInSource.zone(), null);
    boolean declared =
        log.settings().asStored().columns().typeOf(wanted.name()).isPresent()
            && !log.settings().isKey(wanted.name());
    List<Sql> readings =
        Stream.of(asInSource, standard)
            .map(
                times ->
                    declared
                        ? TextValues.parseDeclared(text, to, times)
                        : TextValues.parse(text, to, times))
            .distinct()
            .toList();
    return Sql.of("coalesce(%s)", Sql.list(readings));
  }
}
