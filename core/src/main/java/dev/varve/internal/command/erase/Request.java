package dev.varve.internal.command.erase;

import static java.util.Objects.requireNonNull;

import dev.varve.VarveException;
import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.config.Output;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.erase.Holdings;
import dev.varve.internal.pipeline.privacy.ComputedValues;
import dev.varve.internal.pipeline.privacy.PlainValues;
import dev.varve.internal.pipeline.workspace.OutputTables;
import dev.varve.internal.state.changelog.ChangelogMarker;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.erasures.ErasedHashes;
import dev.varve.internal.state.erasures.ErasedRows;
import dev.varve.internal.state.erasures.ErasureFile;
import dev.varve.internal.state.erasures.Erasures;
import dev.varve.internal.state.erasures.NamedField;
import dev.varve.internal.state.ledger.Ledger;
import dev.varve.internal.state.ledger.SystemTable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Some keys or values that are to be erased, and the tables that this concerns. */
final class Request {
  private final Session session;
  private final Catalog catalog;
  private final ErasedHashes recorded;
  private final int size;
  private final boolean ofKeys;
  private final Relation hashes;
  private final List<TableName> holders = new ArrayList<>();
  private final List<TableName> others = new ArrayList<>();
  private final List<String> problems = new ArrayList<>();
  private final Map<TableName, Holdings> found = new HashMap<>();

  private Request(Session session, Catalog catalog, int size, boolean ofKeys, Relation hashes) {
    this.session = session;
    this.catalog = catalog;
    this.recorded = new ErasedHashes(session, catalog);
    this.size = size;
    this.ofKeys = ofKeys;
    this.hashes = hashes;
  }

  /** It also holds for the tables that share rows with that one through a takeover. */
  static Request inTable(
      Session session,
      Catalog catalog,
      TableName table,
      List<Map<String, @Nullable String>> given) {
    TableLog log = log(session, catalog, table);
    List<RelatedTable> related = RelatedTable.of(catalog, table);
    if (!GivenValues.areKeys(log.settings(), given)) {
      Map<TableName, String> shards = new HashMap<>();
      related.stream()
          .filter(other -> other.isHeir() && other.shard() != null)
          .forEach(heir -> shards.put(heir.name(), heir.shard()));
      List<TableName> tables =
          Stream.concat(Stream.of(table), related.stream().map(RelatedTable::name)).toList();
      return byColumn(session, catalog, tables, given, false, shards);
    }
    Map<Long, Map<String, @Nullable String>> keys = new TreeMap<>();
    given.forEach(key -> keys.put(keys.size() + 1L, key));
    ErasedHashes maker = new ErasedHashes(session, catalog);
    Request request =
        new Request(
            session,
            catalog,
            given.size(),
            true,
            maker.ofKeys(log, GivenValues.keys(session, catalog, log, keys)));
    request.holders.add(table);
    for (RelatedTable other : related) {
      Map<Long, Map<String, @Nullable String>> own = other.spell(keys);
      try {
        if (!own.isEmpty()) {
          TableLog its = log(session, catalog, other.name());
          session.insert(
              request.hashes, maker.ofKeys(its, GivenValues.keys(session, catalog, its, own)));
          request.holders.add(other.name());
        }
      } catch (VarveException e) {
        // That it has another key, or is damaged, must not hold up this table's erasure.
        request.problems.add(
            "%s shares rows with %s, and needs an erasure of its own. %s"
                .formatted(other.name(), table, VarveException.describe(e)));
      }
    }
    return request;
  }

  /**
   * For those of some tables that have the column.
   *
   * @param everyTable whether it also holds for tables that gain the column, or are yet to come
   * @param shards for some tables, the only shard in which it holds
   */
  static Request byColumn(
      Session session,
      Catalog catalog,
      List<TableName> tables,
      List<Map<String, @Nullable String>> given,
      boolean everyTable,
      Map<TableName, String> shards) {
    String column = GivenValues.column(given);
    List<TableLog> logs = new ArrayList<>();
    Set<String> names = new TreeSet<>();
    StringBuilder leftOut = new StringBuilder();
    for (TableName table : tables) {
      ChangelogMarker state = requireNonNull(OutputTables.load(catalog, table).state());
      names.addAll(Field.names(state.schema().fields()));
      if (new NamedField(column, state.schema(), state.tableSettings()).exists()) {
        TableLog log = log(session, catalog, table);
        PlainValues.requireHashKey(session, log, column);
        logs.add(log);
      } else {
        new SearchGaps(table, state, column)
            .unsearchable()
            .ifPresent(warning -> leftOut.append(' ').append(warning.message()));
      }
    }
    if (logs.isEmpty() && !everyTable) {
      throw VarveException.wrongSettings(
          "%s no column '%s'.%s Nothing was erased.",
          tables.size() == 1 ? tables.get(0) + " has" : "Those tables have",
          column,
          leftOut.isEmpty() ? Names.suggestion(column, names) : leftOut);
    }
    ErasedHashes maker = new ErasedHashes(session, catalog);
    Map<TableName, Sql> normalised = new HashMap<>();
    List<Relation> computedKeys = new ArrayList<>();
    for (TableLog log : logs) {
      ComputedValues computed = new ComputedValues(session, catalog, log);
      List<Map<String, @Nullable String>> own = computed.of(given);
      if (computed.kindOf(column) == ComputedValues.Kind.NORMALISED) {
        normalised.put(log.table(), GivenValues.texts(session, own));
      } else if (!own.equals(given)) {
        // As a value, the result would also bar the source's rows that have it before the compute.
        Map<Long, Map<String, @Nullable String>> keys = new TreeMap<>();
        IntStream.range(0, given.size())
            .filter(i -> !own.get(i).equals(given.get(i)))
            .forEach(i -> keys.put(i + 1L, given.get(i)));
        computedKeys.add(maker.ofKeys(log, GivenValues.keys(session, catalog, log, keys)));
      }
    }
    Relation hashes =
        maker.ofValues(
            column, GivenValues.texts(session, given), normalised, logs, everyTable, shards);
    computedKeys.forEach(keys -> session.insert(hashes, keys));
    Request request = new Request(session, catalog, given.size(), false, hashes);
    logs.forEach(log -> request.holders.add(log.table()));
    if (everyTable) {
      tables.stream()
          .filter(table -> !request.holders.contains(table))
          .toList()
          .forEach(request::addLacking);
    }
    return request;
  }

  /** The erasures of another lake, for all of this one's tables. */
  static Request carried(Session session, Catalog catalog, List<TableName> tables, Path file) {
    Request request =
        new Request(session, catalog, 0, false, new ErasureFile(session, catalog).read(file));
    for (TableName table : tables) {
      ChangelogMarker state = requireNonNull(OutputTables.load(catalog, table).state());
      ErasedRows erased = request.recorded.among(request.hashes, table, state);
      if (erased.reachesColumns()) {
        request.holders.add(table);
      } else if (!erased.recipes().isEmpty()) {
        request.others.add(table);
      }
    }
    return request;
  }

  /** A table that lacks the column may have the values in its rejects or its retracted rows. */
  private void addLacking(TableName table) {
    boolean holds;
    try {
      holds = !seenIn(table).isEmpty();
    } catch (VarveException damaged) {
      // Its own erasure will say so, and must not hold the other tables back.
      holds = true;
    }
    (holds ? holders : others).add(table);
    found.keySet().removeAll(others);
  }

  static TableLog log(Session session, Catalog catalog, TableName table) {
    return TableLog.read(
        session, catalog, table, catalog.load(Output.CHANGELOG.of(table)).orElseThrow());
  }

  List<String> problems() {
    return problems;
  }

  boolean isOfKeys() {
    return ofKeys;
  }

  /** The tables that may hold something of it. */
  List<TableName> holders() {
    return holders.stream().sorted().toList();
  }

  Holdings in(TableName table) {
    return found.computeIfAbsent(
        table,
        name -> new Holdings(session, catalog, name, state -> recorded.among(hashes, name, state)));
  }

  /** The numbers of the values that a table holds. */
  Set<Long> seenIn(TableName table) {
    return recorded.numbers(hashes, table, in(table).hashes());
  }

  /** The numbers of the values that none of some tables holds, or has had erased. */
  List<Long> unseenIn(List<TableName> tables) {
    Set<Long> unseen = new TreeSet<>(LongStream.rangeClosed(1, size).boxed().toList());
    for (TableName table : tables) {
      unseen.removeAll(recorded.known(hashes, table));
      if (!unseen.isEmpty()) {
        unseen.removeAll(seenIn(table));
      }
    }
    return List.copyOf(unseen);
  }

  /** It fails if earlier erasures of the same tables were recorded under another hash key. */
  void record() {
    holders.forEach(
        table -> recorded.of(table, requireNonNull(OutputTables.load(catalog, table).state())));
    SystemTable ledger = new Ledger(catalog).table();
    if (!ledger.exists()) {
      // Its folder shows the format of a new lake.
      ledger.append(session, ledger.relation().query());
    }
    new Erasures(session, catalog).request(hashes, holders, others);
  }
}
