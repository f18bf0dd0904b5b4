package dev.varve.internal.pipeline.ingest;

import static java.util.stream.Collectors.groupingBy;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.exec.TaskRunner;
import dev.varve.internal.pipeline.source.DecodedRows;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.state.ledger.StampLimit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Gives decoded rows their types, and a table the columns that hold them. */
public final class Typing {
  private Typing() {}

  /**
   * The columns of a table that had only some rows. Nothing is written.
   *
   * @param known gives the renames
   * @throws UnreadableInput if the rows do not settle how they are to be read
   */
  public static Schema columnsFor(
      Session session, DecodedRows rows, TableSettings settings, Schema known) {
    SchemaEvolution evolution = SchemaEvolution.anew(known, Long.MAX_VALUE, settings);
    admit(session, rows, settings, evolution);
    return evolution.current();
  }

  /**
   * What some settings make of some rows, in brief.
   *
   * @param values for each column by name, a checksum of its values in the rows that are accepted
   * @param stamps the same for those rows' own times
   */
  public record Reading(Schema schema, Map<String, Long> values, long stamps) {}

  /** As {@link #columnsFor}, with the values too. There must be a slice. */
  public static Reading read(
      Session session, DecodedRows rows, TableSettings settings, Schema known) {
    SchemaEvolution evolution = SchemaEvolution.anew(known, Long.MAX_VALUE, settings);
    List<TypedSlice> typed = admit(session, rows, settings, evolution);
    Schema schema = evolution.current();
    SelectList checksums = SelectList.of();
    Stream.concat(schema.aliases().stream(), Stream.of(Sql.of("stamp")))
        .forEach(
            value ->
                checksums.with(
                    Sql.of("sum_%s", value),
                    Sql.of("bit_xor((hash(input, row_no, %s) >> 1)::BIGINT)", value)));
    Rows all =
        Rows.union(
            typed.stream().map(slice -> slice.rows(schema, settings, true, true, false)).toList());
    long[] sums = new long[schema.columns().size() + 1];
    session.forEach(
        TaskRunner.of(session)
            .gather("comparing", all, (task, some) -> some.select(checksums))
            .query(),
        row -> {
          for (int i = 0; i < sums.length; i++) {
            sums[i] ^= row.getLong(i + 1);
          }
        });
    Map<String, Long> values = new HashMap<>();
    schema.columns().forEach(column -> values.put(column.name(), sums[values.size()]));
    return new Reading(schema, values, sums[values.size()]);
  }

  @CanIgnoreReturnValue
  private static List<TypedSlice> admit(
      Session session, DecodedRows rows, TableSettings settings, SchemaEvolution evolution) {
    return admit(
        session,
        new SliceChecks(session, settings, List.of(), StampLimit.now(), new Remarks())
            .check(rows, evolution.current()),
        settings,
        evolution);
  }

  static List<TypedSlice> admit(
      Session session,
      List<CheckedSlice> checked,
      TableSettings settings,
      SchemaEvolution evolution) {
    List<TypedSlice> typed = new ArrayList<>();
    for (List<CheckedSlice> alike :
        checked.stream()
            .collect(groupingBy(CheckedSlice::shape, LinkedHashMap::new, Collectors.toList()))
            .values()) {
      for (CheckedSlice decided :
          TextInference.decide(session, alike, settings, evolution.current())) {
        typed.add(
            TypedSlice.of(decided, evolution.admit(decided.values(), decided.slice()), settings));
      }
    }
    return typed;
  }
}
