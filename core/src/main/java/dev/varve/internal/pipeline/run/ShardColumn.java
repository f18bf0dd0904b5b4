package dev.varve.internal.pipeline.run;

import static dev.varve.internal.base.sql.Sql.literal;

import dev.varve.VarveException;
import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.config.From;
import dev.varve.internal.pipeline.source.DecodedRows;
import dev.varve.internal.pipeline.source.Delivery;
import dev.varve.internal.pipeline.source.Input;
import dev.varve.internal.pipeline.source.Slice;
import dev.varve.internal.state.changelog.KnownOrigins;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Gives rows the shard of their input. Only events name their own. */
public final class ShardColumn {
  private ShardColumn() {}

  public static Delivery addTo(Delivery delivery, KnownOrigins origins) {
    if (!origins.haveShards()) {
      return delivery;
    }
    Map<Long, String> shards = new HashMap<>();
    delivery.inputs().forEach(input -> shards.put(input.id(), input.origin().shard()));
    DecodedRows rows = delivery.rows();
    if (delivery.formerEntries().isEmpty()) {
      rows.slices().forEach(slice -> requireNoneOfItsOwn(slice, shards));
    }
    List<Slice> slices =
        rows.slices().stream().map(slice -> addTo(slice, shards, origins)).toList();
    return delivery.with(rows.with(slices, rows.snapshots()), delivery.more());
  }

  /** A snapshot's events, and rejects that are tried again, have been given the column already. */
  private static void requireNoneOfItsOwn(Slice slice, Map<Long, String> shards) {
    if (Names.contains(Field.names(slice.fields()), From.SHARD)
        && slice.inputs().stream()
            .allMatch(
                input ->
                    shards.get(input.id()) != null
                        && input.snapshot() == null
                        && input.retries() == null)) {
      throw VarveException.failed(
          "%s has a column '%s' of its own, so the table cannot have shards.",
          slice.where(), From.SHARD);
    }
  }

  private static Slice addTo(Slice slice, Map<Long, String> shards, KnownOrigins origins) {
    // Rows that were retracted before the table had shards are its first origin's.
    String unnamed = slice.form() == Slice.Form.REPLAYED ? origins.shards().get(0) : null;
    Map<String, List<Long>> inputs = new TreeMap<>();
    for (Input input : slice.inputs()) {
      Optional.ofNullable(shards.get(input.id()))
          .or(() -> Optional.ofNullable(unnamed))
          .ifPresent(
              shard -> inputs.computeIfAbsent(shard, same -> new ArrayList<>()).add(input.id()));
    }
    int own = Names.indexOf(Field.names(slice.fields()), From.SHARD);
    if (inputs.isEmpty()) {
      return slice;
    }
    Sql shard =
        Sql.of(
            "CASE %s END",
            Sql.join(
                " ",
                inputs.entrySet().stream()
                    .map(
                        each ->
                            Sql.of(
                                "WHEN %s THEN %s",
                                Sql.in(Sql.of("input"), each.getValue()), literal(each.getKey())))
                    .toList()));
    if (own < 0) {
      return slice.withText(From.SHARD, shard);
    }
    Sql column = Slice.alias(own);
    return slice.with(
        slice
            .rows()
            .map(
                (task, rows) ->
                    rows.replacing(column.name(), Sql.of("coalesce(%s, %s)", column, shard))));
  }
}
