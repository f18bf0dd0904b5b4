package dev.varve.internal.pipeline.ingest;

import static java.util.stream.Collectors.groupingBy;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.pipeline.source.DecodedRows;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.state.ledger.StampLimit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Collectors;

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
    admit(
        session,
        new SliceChecks(session, settings, List.of(), StampLimit.now(), new Remarks())
            .check(rows, evolution.current()),
        settings,
        evolution);
    return evolution.current();
  }

  @CanIgnoreReturnValue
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
        typed.add(new TypedSlice(decided, evolution.admit(decided.values(), decided.slice())));
      }
    }
    return typed;
  }
}
