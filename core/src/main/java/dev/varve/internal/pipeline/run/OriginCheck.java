package dev.varve.internal.pipeline.run;

import static java.util.Comparator.comparingLong;

import dev.varve.VarveException;
import dev.varve.internal.config.From;
import dev.varve.internal.config.TableOrigin;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.source.OriginSeen;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.state.changelog.KnownOrigins;
import dev.varve.internal.state.changelog.KnownOrigins.Known;
import dev.varve.internal.state.changelog.TableState;
import dev.varve.internal.state.ledger.LedgerEntry;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Stops a table, or a shard of one, at input from a second origin. */
final class OriginCheck {
  private final TableName table;
  private final From from;
  private final TableState state;
  private final BooleanSupplier accepts;
  private final Remarks remarks;

  /** {@code accepts} is asked only if there is a second origin. */
  OriginCheck(
      TableName table, From from, TableState state, BooleanSupplier accepts, Remarks remarks) {
    this.table = table;
    this.from = from;
    this.state = state;
    this.accepts = accepts;
    this.remarks = remarks;
  }

  /**
   * The table's origins once it has taken some input.
   *
   * @param servers gives the changelog's {@code _server} values, if it has recorded no origin
   */
  KnownOrigins after(List<OriginSeen> seen, Supplier<Set<String>> servers) {
    if (seen.isEmpty()) {
      return state.origins();
    }
    KnownOrigins known = counting();
    requireSameLayout(known, seen);
    List<OriginSeen> inOrder = seen.stream().sorted(comparingLong(OriginSeen::latest)).toList();
    if (state.origins().origins().isEmpty()) {
      requireSameConnector(inOrder, servers);
    }
    for (OriginSeen one : inOrder) {
      known = after(known, one);
    }
    return known;
  }

  private KnownOrigins after(KnownOrigins known, OriginSeen seen) {
    List<Known> current = known.current(seen.shard());
    if (current.stream().anyMatch(old -> old.origin().equals(seen.origin()))
        || isLateInputOfFormer(known, current, seen)) {
      return known;
    }
    requireNamed(seen.origin());
    Optional<Known> other =
        current.stream().filter(old -> old.origin().isApartFrom(seen.origin())).findFirst();
    other.ifPresent(old -> requireAccepted(old.origin(), seen));
    return known.plus(
        new Known(
            seen.origin(),
            seen.shard(),
            LedgerEntry.nextId(state.entries()),
            other.isPresent() ? Long.valueOf(since(seen)) : null));
  }

  /** Without times, no input can be shown to lie before the move. */
  private static long since(OriginSeen seen) {
    return seen.earliest() == Long.MAX_VALUE ? Long.MIN_VALUE : seen.earliest();
  }

  private static boolean isLateInputOfFormer(
      KnownOrigins known, List<Known> current, OriginSeen seen) {
    Long since = current.isEmpty() ? null : current.get(0).since();
    return since != null
        && seen.latest() <= since
        && known.origins().stream().anyMatch(old -> old.origin().equals(seen.origin()));
  }

  /** An origin is forgotten once all the input since it came has been retracted. */
  private KnownOrigins counting() {
    KnownOrigins known = state.origins();
    if (state.retractions().isEmpty()) {
      return known;
    }
    long next = LedgerEntry.nextId(state.counted());
    return known.with(known.origins().stream().filter(one -> one.input() < next).toList());
  }

  private void requireSameLayout(KnownOrigins known, List<OriginSeen> seen) {
    if (seen.stream().anyMatch(one -> one.shard().isEmpty())
        && (known.haveShards() || seen.stream().anyMatch(one -> !one.shard().isEmpty()))) {
      throw VarveException.failed(
          "Only some of its input names a shard. Name all of its origins in 'from'.");
    }
  }

  /** An origin that {@code from} leaves out still goes to the table of its own name. */
  private void requireNamed(TableOrigin origin) {
    if (from.isSet()
        && !from.matches(origin)
        && state.origins().origins().stream().noneMatch(old -> origin.mayBe(old.origin()))) {
      throw VarveException.failed(
          "It has input from %s, which its 'from' does not match. Add that origin to 'from', or"
              + " name it in the 'from' of another table.",
          origin);
    }
  }

  /** Format 1 recorded no origin, but each row's server begins with its connector's name. */
  private void requireSameConnector(List<OriginSeen> seen, Supplier<Set<String>> servers) {
    OriginSeen first = seen.get(0);
    String connector = first.origin().connector();
    if (connector.isEmpty() || state.counted().isEmpty()) {
      return;
    }
    Set<String> connectors = servers.get();
    if (!connectors.isEmpty() && !connectors.contains(connector)) {
      TableOrigin origin = first.origin();
      requireAccepted(
          new TableOrigin(connectors.iterator().next(), "", origin.namespace(), origin.table()),
          first);
    }
  }

  private void requireAccepted(TableOrigin old, OriginSeen seen) {
    TableOrigin next = seen.origin();
    if (!accepts.getAsBoolean()) {
      throw VarveException.failed("%s", question(table, old, next, seen.shard()));
    }
    remarks.note("Its input now comes from %s, in the place of %s.".formatted(next, old));
  }

  private static String question(TableName table, TableOrigin old, TableOrigin next, String shard) {
    boolean byConnector = old.path().equals(next.path()) || old.database().isEmpty();
    String first = byConnector ? old.toString() : old.path();
    String second = byConnector ? next.toString() : next.path();
    return ("%s has two origins, %s and %s, whose rows would overwrite each other. If the table has"
            + " moved to the second, run with --accept-source %s. To keep both as shards of one"
            + " table, give a new table \"from: ['%s', '%s']\". To keep them apart, give a new"
            + " table \"from: ['%s']\".")
        .formatted(
            shard.isEmpty() ? "It" : "Its shard " + shard, old, next, table, first, second, second);
  }
}
