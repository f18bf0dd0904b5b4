package dev.varve.database.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Comparator.comparingLong;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import dev.varve.RetainedLog;
import dev.varve.VarveException;
import dev.varve.database.capture.Bookmark;
import dev.varve.database.capture.ChangeStream;
import dev.varve.database.capture.Copy;
import dev.varve.database.capture.DatabaseProbe;
import dev.varve.database.capture.DatabaseSettings;
import dev.varve.database.capture.Jdbc;
import dev.varve.database.capture.Server;
import dev.varve.database.capture.SourceTable;
import dev.varve.database.capture.TargetTable;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.util.StoredJson;
import dev.varve.internal.config.Config;
import dev.varve.internal.config.SourceColumns;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.source.RoundDeadline;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A PostgreSQL database. The slot stands where all tables have come to, so an idle table's bookmark
 * may lie behind it. Each slot that Varve makes begins a new log, in which every table starts from
 * a copy.
 */
public final class PostgresServer implements Server {
  private final DatabaseSettings database;
  private final Config config;
  private final Jdbc jdbc;
  private final String user;
  private final String origin;
  private final Slot slot;
  private final Publications publications;

  /** Why tables could not be published just now, as when another session has them locked. */
  private final Map<TableName, String> unpublished = new HashMap<>();

  private @Nullable String log;
  private boolean claimed;

  public PostgresServer(
      DatabaseSettings database, Config config, Map<TableName, Bookmark> bookmarks)
      throws SQLException {
    this.database = database;
    this.config = config;
    this.jdbc = Connections.open(database);
    this.user = jdbc.text(Sql.of("SELECT quote_ident(current_user)"));
    String here =
        jdbc.text(
            Sql.of(
                "SELECT system_identifier || '/' || oid FROM pg_control_system(), pg_database WHERE"
                    + " datname = current_database()"));
    Optional<String> latest =
        bookmarks.values().stream()
            .filter(bookmark -> bookmark.log().startsWith(here + " "))
            .max(comparingLong(bookmark -> bookmark.copied().time()))
            .map(Bookmark::log);
    String name =
        database
            .slot()
            .or(() -> latest.map(known -> known.split(" ", -1)[1]))
            .orElseGet(() -> slotFor(config, database));
    this.origin = here + " " + name + " ";
    this.log = latest.filter(known -> known.startsWith(origin)).orElse(null);
    this.slot = new Slot(jdbc, name);
    this.publications = new Publications(jdbc, name);
  }

  @Override
  public List<String> problems() throws SQLException {
    return Prerequisites.lacking(jdbc, slot, publications, user);
  }

  @Override
  public List<SourceTable> survey(Map<TableName, Bookmark> bookmarks) throws SQLException {
    if (slot.state().filter(state -> !state.lost()).isEmpty()
        || !publications.toCreate().isEmpty()) {
      log = null;
    }
    return judge(PgTable.readAll(jdbc), bookmarks);
  }

  @Override
  public List<SourceTable> prepare(Map<TableName, Bookmark> bookmarks) throws SQLException {
    boolean whole =
        claimed && log != null && slot.state().filter(state -> !state.lost()).isPresent();
    if (!claimed) {
      slot.claim();
      claimed = true;
      whole = continues(bookmarks);
    }
    List<Sql> missing = publications.toCreate();
    if (!whole || !missing.isEmpty()) {
      // A slot cannot read log from before its publications were made.
      log = null;
      slot.drop();
    }
    for (Sql statement : missing) {
      jdbc.execute(statement);
    }
    List<PgTable> tables = PgTable.readAll(jdbc);
    boolean changed = false;
    unpublished.clear();
    for (PgTable table : tables) {
      String wanted = publishing(table).publication();
      publications.removeFromOthers(table, wanted);
      try {
        changed |= wanted != null && publications.add(table, wanted);
      } catch (VarveException refused) {
        unpublished.put(table.name(), VarveException.describe(refused));
      }
    }
    Set<TableName> present = tables.stream().map(PgTable::name).collect(toSet());
    if (tables.stream().anyMatch(table -> publishing(table).publication() != null)) {
      log = log != null ? log : origin + slot.create();
    } else if (bookmarks.keySet().stream()
        .allMatch(table -> present.contains(table) || config.excludes(table))) {
      // Nothing would ever read it, and it would keep the log for good.
      log = null;
      slot.drop();
    }
    return judge(changed ? PgTable.readAll(jdbc) : tables, bookmarks);
  }

  /** One slot serves all tables, so those that are passed over must be noticed. */
  @Override
  public Map<TableName, Bookmark> nextToFollow(
      Map<TableName, Bookmark> resuming, Predicate<TableName> offered) {
    return resuming;
  }

  @Override
  public boolean outlives(Bookmark bookmark) {
    return bookmark.log().equals(log);
  }

  @Override
  public ChangeStream follow(Map<TableName, Bookmark> tables) throws SQLException {
    return new Wal(database, config, slot, publications, tables.keySet());
  }

  @Override
  public Copy copy(Session session, Map<TableName, TargetTable> tables, RoundDeadline deadline)
      throws SQLException {
    List<PgTable> wanted = tables(tables.keySet());
    Writers.await(jdbc, wanted, deadline);
    // Without a slot there are only tables that are replaced, which follow no log.
    String from = slot.state().map(Slot.State::confirmed).orElse("");
    String followed = requireNonNullElse(log, "");
    SharedSnapshot snapshot = snapshot(wanted);
    return new PgCopy(
        snapshot,
        tables,
        table ->
            new Bookmark(
                followed,
                from,
                new Bookmark.Copied(
                    snapshot.time(), snapshot.visibility(), StoredJson.write(shape(table, null)))));
  }

  @Override
  public Optional<RetainedLog> retainedLog() throws SQLException {
    Slot.State state = slot.state().orElse(null);
    String problem =
        state == null
            ? "it does not exist, so no log is kept. The next run copies every table."
            : "the server has removed log that it needed. The next run copies every table.";
    return Optional.of(
        state == null || state.lost()
            ? new RetainedLog(slot.name(), null, null, problem)
            : new RetainedLog(slot.name(), state.retained(), state.unread(), null));
  }

  @Override
  public List<String> detach() throws SQLException {
    slot.claim();
    List<String> removed = new ArrayList<>();
    if (slot.drop()) {
      removed.add("the replication slot " + slot.name());
    }
    publications.drop().forEach(name -> removed.add("the publication " + name));
    return removed;
  }

  @Override
  public DatabaseProbe probe(DatabaseSettings settings, Config job) throws SQLException {
    return new PgProbe(this, database, config, new Unread(jdbc, slot, publications));
  }

  @Override
  public void close() {
    jdbc.close();
  }

  List<PgTable> tables(Set<TableName> names) throws SQLException {
    return PgTable.readAll(jdbc).stream().filter(table -> names.contains(table.name())).toList();
  }

  SharedSnapshot snapshot(List<PgTable> tables) throws SQLException {
    return new SharedSnapshot(database, config.tuning(), slot, tables);
  }

  /**
   * Varve acknowledges only points that the lake holds, so a slot beyond them has been tampered
   * with.
   */
  private boolean continues(Map<TableName, Bookmark> bookmarks) throws SQLException {
    Optional<String> furthest =
        bookmarks.values().stream()
            .filter(this::outlives)
            .map(Bookmark::taken)
            .max(Comparator.naturalOrder());
    Optional<Slot.State> state = slot.state().filter(found -> !found.lost());
    return furthest.isPresent()
        && state.isPresent()
        && state.get().confirmed().compareTo(furthest.get()) <= 0
        && furthest.get().compareTo(Slot.point(jdbc.text(Sql.of("SELECT pg_current_wal_lsn()"))))
            <= 0;
  }

  private List<SourceTable> judge(List<PgTable> tables, Map<TableName, Bookmark> bookmarks)
      throws SQLException {
    List<SourceTable> judged = new ArrayList<>();
    for (PgTable table : tables) {
      if (!config.excludes(table.name())) {
        judged.add(judge(table, bookmarks.get(table.name())));
      }
    }
    return judged;
  }

  private SourceTable judge(PgTable table, @Nullable Bookmark bookmark) throws SQLException {
    TableName name = table.name();
    String problem = unpublished.getOrDefault(name, publishing(table).problem());
    if (problem != null) {
      return SourceTable.refused(name, problem);
    }
    if (bookmark == null || !outlives(bookmark)) {
      return SourceTable.afresh(
          name, table.key(), "", bookmark == null ? SourceTable.NEW : SourceTable.OTHER_LOG);
    }
    Shape then = StoredJson.read(bookmark.copied().shape(), Shape.class);
    Shape now = shape(table, then);
    if (!now.identity().equals(then.identity())) {
      return SourceTable.afresh(
          name, table.key(), "", "it has been replaced, rekeyed or left unpublished");
    }
    return new SourceTable(
        name,
        table.key(),
        StoredJson.write(now),
        true,
        then.outdatedBy(narrowed(table), now, jdbc).orElse(null),
        null);
  }

  private Shape shape(PgTable table, @Nullable Shape earlier) {
    String publication = requireNonNullElse(publishing(table).publication(), "");
    return Shape.of(narrowed(table), table.publications().getOrDefault(publication, 0L), earlier);
  }

  private PgTable narrowed(PgTable table) {
    TableSettings settings = config.table(table.name()).orKey(table.key());
    return settings.privacy().isEmpty()
        ? table
        : table.narrowedTo(new SourceColumns(settings, settings.columns().renames()));
  }

  private Publishing publishing(PgTable table) {
    return config.excludes(table.name())
        ? Publishing.NOT_AT_ALL
        : Publishing.of(narrowed(table), config.table(table.name()), publications, user);
  }

  /** Two lakes must not share a slot, and a lake that is made again should find its old one. */
  private static String slotFor(Config config, DatabaseSettings database) {
    String identity = config.lakeFolder() + "\n" + database.database();
    return "varve_" + UUID.nameUUIDFromBytes(identity.getBytes(UTF_8)).toString().substring(0, 8);
  }
}
