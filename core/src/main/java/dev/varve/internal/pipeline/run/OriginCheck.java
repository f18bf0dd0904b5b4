package dev.varve.internal.pipeline.run;

import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.joining;

import dev.varve.VarveException;
import dev.varve.internal.config.From;
import dev.varve.internal.config.Output;
import dev.varve.internal.config.TableOrigin;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.source.OriginSeen;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.state.changelog.ChangelogMarker;
import dev.varve.internal.state.changelog.KnownOrigins;
import dev.varve.internal.state.changelog.KnownOrigins.Known;
import dev.varve.internal.state.changelog.TableState;
import dev.varve.internal.state.ledger.LedgerEntry;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Stops a table, or a shard of one, at input from a second origin. */
final class OriginCheck {
  /** Input from an origin that would take the place of another. */
  private record Move(TableOrigin old, OriginSeen seen) {
    String describe() {
      return "%s, in the place of %s".formatted(seen.origin(), old);
    }
  }

  private final TableName table;
  private final From from;
  private final boolean declaresSequence;
  private final TableState state;
  private final BooleanSupplier accepts;
  private final Remarks remarks;

  /** {@code accepts} is asked only if there is a second origin. */
  OriginCheck(
      TableName table,
      TableSettings settings,
      TableState state,
      BooleanSupplier accepts,
      Remarks remarks) {
    this.table = table;
    this.from = settings.from();
    this.declaresSequence = !settings.capture().sequence().isEmpty();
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
    KnownOrigins known = counting().withHeir(null);
    requireSameLayout(known, seen);
    List<OriginSeen> inOrder = seen.stream().sorted(comparingLong(OriginSeen::latest)).toList();
    List<Move> moves = new ArrayList<>();
    if (state.origins().origins().isEmpty()) {
      fromOtherConnector(inOrder.get(0), servers).ifPresent(moves::add);
    }
    for (OriginSeen one : inOrder) {
      known = after(known, one, moves);
    }
    requireAccepted(moves);
    return known;
  }

  /** The shard that the rows of a table without shards become. Only a rebuild can give them one. */
  static String firstShard(TableName table, From from, KnownOrigins held, boolean rebuild) {
    if (held.origins().isEmpty()) {
      throw VarveException.failed(
          "Its 'from' makes shards, but it does not record the database of its old rows. Put that"
              + " 'from' on a table of a new name, which takes them over.");
    }
    if (!rebuild) {
      throw VarveException.failed(
          "Its 'from' makes shards, so '%s' joins its key. Apply that to all rows with 'varve"
              + " rebuild %s'.",
          From.SHARD, table);
    }
    return from.shardOf(held.current("").get(0).origin());
  }

  /**
   * Release 0.1.0 put flattened events without a schema, and Vitess's, into {@code main}. They must
   * not begin a second table beside that one unnoticed.
   */
  void requireNoFormerName(Catalog catalog, List<OriginSeen> seen) {
    if (from.isSet() || seen.isEmpty() || !state.entries().isEmpty()) {
      return;
    }
    TableOrigin origin = seen.get(0).origin();
    for (String namespace : List.of(TableName.MAIN, origin.database())) {
      TableName former = new TableName(namespace, table.name());
      if (!namespace.isEmpty()
          && !former.equals(table)
          && catalog
              .load(Output.CHANGELOG.of(former))
              .filter(ChangelogMarker::isChangelog)
              .map(ChangelogMarker::of)
              .filter(
                  old -> old.formatVersion() == 1 && old.events() && old.origins().heir() == null)
              .isPresent()) {
        throw VarveException.failed(
            "An earlier release may have put the events of %1$s into %2$s. If so, give %2$s the"
                + " setting \"from: ['%3$s']\", and it goes on. If this is another table, give %4$s"
                + " that setting.",
            origin, former, origin.path(), table);
      }
    }
  }

  /** A table that has been taken over lacks what its heir has taken since. */
  void requireNoHeir(Catalog catalog, List<OriginSeen> seen) {
    String heir = state.origins().heir();
    if (heir != null && catalog.load(Output.CHANGELOG.of(TableName.parse(heir))).isPresent()) {
      throw VarveException.failed(
          "It has new input, but %1$s has taken over its rows. To go on there, the settings need"
              + " %1$s with a 'from' that matches %3$s. To undo a rename, run 'varve drop %2$s' and"
              + " move that 'from' to %2$s, which then takes the rows back. A drop alone starts"
              + " this table anew.",
          heir, table, seen.isEmpty() ? "that input's origin" : seen.get(0).origin().path());
    }
  }

  private KnownOrigins after(KnownOrigins known, OriginSeen seen, List<Move> moves) {
    List<Known> current = known.current(seen.shard());
    if (current.stream().anyMatch(old -> old.origin().equals(seen.origin()))
        || isLateInputOfFormer(known, current, seen)) {
      return known;
    }
    requireNamed(seen.origin());
    Optional<Known> other =
        current.stream()
            .filter(old -> from.separates(old.origin(), seen.origin(), seen.shard()))
            .findFirst();
    other.ifPresent(old -> moves.add(new Move(old.origin(), seen)));
    return known.plus(
        new Known(
            seen.origin(),
            seen.shard(),
            state.nextId(),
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
      throw VarveException.failed("%s", From.unmatched(origin));
    }
  }

  /** Format 1 recorded no origin, but each row's server begins with its connector's name. */
  private Optional<Move> fromOtherConnector(OriginSeen first, Supplier<Set<String>> servers) {
    TableOrigin origin = first.origin();
    if (origin.connector().isEmpty() || state.counted().isEmpty()) {
      return Optional.empty();
    }
    Set<String> connectors = servers.get();
    if (connectors.isEmpty() || connectors.contains(origin.connector())) {
      return Optional.empty();
    }
    String database =
        origin.schema().isEmpty() || origin.database().isEmpty() ? origin.database() : "*";
    return Optional.of(
        new Move(
            new TableOrigin(
                connectors.iterator().next(), database, origin.schema(), origin.table()),
            first));
  }

  /** One answer covers the whole batch, so the question names all that it would accept. */
  private void requireAccepted(List<Move> moves) {
    List<Move> open = moves.stream().filter(move -> !move.seen().accepted()).toList();
    if (!open.isEmpty() && !accepts.getAsBoolean()) {
      Move first = open.get(0);
      throw VarveException.failed(
          "%s%s",
          first.old().conflictWith(first.seen().origin(), table, first.seen().shard()),
          open.size() == 1
              ? ""
              : open.stream()
                  .skip(1)
                  .map(Move::describe)
                  .collect(
                      joining(
                          "; and ", " With this input, --accept-source would also accept ", ".")));
    }
    moves.forEach(move -> remarks.note("Its input now comes from %s.".formatted(move.describe())));
    if (declaresSequence && !moves.isEmpty()) {
      remarks.note(
          "Its 'sequence' is taken never to restart. If it does in the new source, take a snapshot"
              + " there.");
    }
  }
}
