package dev.varve.internal.state.expiries;

import static dev.varve.internal.base.sql.Sql.literal;
import static dev.varve.internal.base.sql.Sql.number;
import static java.util.Objects.requireNonNull;

import dev.varve.VarveException;
import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.base.sql.KeyedHash;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.config.Output;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.TableName;
import dev.varve.internal.state.changelog.ChangelogMarker;
import dev.varve.internal.state.changelog.Horizon;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.erasures.ErasedKeys;
import dev.varve.internal.state.erasures.Recipe;
import dev.varve.internal.state.erasures.RecordedKeys;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.SystemTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;

/**
 * The table of what retention has removed. A row of the {@code kind} "key" is one of the {@link
 * KeptStates}. One of the kind "input" counts the rows that an input has lost so far, and holds
 * only if the changelog names its removal.
 */
public final class Expiries {
  public static final TableName NAME = new TableName(TableName.VARVE, "expiries");

  private static final List<Field> FIELDS =
      List.of(
          new Field("table_name", Scalar.STRING),
          new Field("removal", Scalar.STRING),
          new Field("kind", Scalar.STRING),
          new Field("key_columns", Scalar.STRING),
          new Field("key_kinds", Scalar.STRING),
          new Field("salt", Scalar.STRING),
          new Field("hash", Scalar.STRING),
          new Field("hash_key", Scalar.STRING),
          new Field("since", Scalar.TIMESTAMPTZ),
          new Field("sequence", Scalar.STRING),
          new Field("ended", Scalar.BOOLEAN),
          new Field("input", Scalar.LONG),
          new Field("rows", Scalar.LONG),
          new Field("batch", Scalar.LONG));

  /**
   * A table that another takes over.
   *
   * @param shard the one that its rows become; empty if they keep their key
   * @param shift by how much the ids of its inputs grow
   */
  public record Donor(TableLog log, String shard, long shift) {}

  private final Session session;
  private final Catalog catalog;
  private final SystemTable table;
  private final TableName source;

  /** Those of one source table. */
  public Expiries(Session session, Catalog catalog, TableName source) {
    this.session = session;
    this.catalog = catalog;
    this.table = new SystemTable(catalog, NAME, FIELDS);
    this.source = source;
  }

  /**
   * The inputs on whose rows or rejects a removal has built, by {@code _input}, each with how many
   * rows fewer the changelog holds of it than the ledger counts. That is below 0 for a load that
   * now stores rows which it only repeated. A replay counts such rows anew.
   */
  public NavigableMap<Long, Long> lostRows(ChangelogMarker state) {
    NavigableMap<Long, Long> lost = new TreeMap<>();
    Horizon.Removal removal = state.removal();
    if (removal != null) {
      session.forEach(
          Sql.of(
              """
              SELECT input, CASE WHEN batch < %s THEN greatest(rows, 0) ELSE rows END
              FROM %s WHERE kind = 'input' AND removal = %s\
              """,
              number(state.replayedIn()), own(), literal(removal.id())),
          row -> lost.put(row.getLong(1), row.getLong(2)));
    }
    return lost;
  }

  /** Those of some entries that are among the {@link #lostRows}. */
  public static List<LedgerEntry> among(NavigableMap<Long, Long> lost, List<LedgerEntry> entries) {
    return entries.stream()
        .filter(entry -> !lost.subMap(entry.id(), entry.lastId() + 1).isEmpty())
        .toList();
  }

  /** How many of the {@link #lostRows} an entry still counts once it has been logged again. */
  public static long missingFrom(LedgerEntry entry, NavigableMap<Long, Long> lost) {
    return lost.subMap(entry.id(), entry.lastId() + 1).values().stream()
        .mapToLong(rows -> Math.max(0, rows))
        .sum();
  }

  public KeptStates keptStates() {
    return keptStates(own());
  }

  /** As they will be once some {@linkplain #stage staged} rows have been added. */
  public KeptStates keptStatesWith(Sql staged) {
    return keptStates(Sql.of("(FROM %s UNION ALL BY NAME FROM %s)", own(), staged));
  }

  private KeptStates keptStates(Sql rows) {
    Sql keys = Sql.of("%s WHERE kind = 'key'", rows);
    return new KeptStates(
        Relation.ofQuery(
            Sql.of(
                "SELECT hash, epoch_us(since) AS since, sequence AS since_seq, ended FROM %s",
                keys),
            "hash",
            "since",
            "since_seq",
            "ended"),
        Recipe.allIn(session, Sql.of("(FROM %s)", keys)),
        hashKey(rows).orElse(null));
  }

  /** The lake's, ready for use. Fails unless that is the one with which any rows were hashed. */
  private Optional<KeyedHash> hashKey(Sql rows) {
    Optional<KeyedHash> key = KeyedHash.of(session);
    Sql fingerprint = literal(key.map(KeyedHash::fingerprint).orElse(""));
    if (session.count(Sql.of("%s WHERE hash_key <> %s", rows, fingerprint)) > 0) {
      throw VarveException.failed(
          "The keys that keep_history has cut in %s are known by their hashes under %s. Without it,"
              + " old input could revive deleted rows. Set it as it was.",
          source, key.isPresent() ? "another lake.hash_key" : "lake.hash_key");
    }
    key.ifPresent(own -> own.register(session));
    return key;
  }

  /**
   * A table of the rows that record a removal.
   *
   * @param keys has the key's aliases, and the other columns of {@link KeptStates#states}
   * @param lost what {@link #lostRows} is to give from now on
   */
  public Sql stage(TableLog log, String removal, Relation keys, Map<Long, Long> lost) {
    List<Sql> rows = new ArrayList<>();
    rows.add(inputRows(lost));
    if (!log.settings().key().isEmpty()) {
      Recipe recipe = Recipe.of(log.schema(), log.settings(), salt());
      Sql salted = recipe.hash(log.schema(), ErasedKeys.ofRow(log.schema()));
      Optional<KeyedHash> key = hashKey(own());
      rows.add(
          Sql.of(
              """
              SELECT 'key' AS kind, %s, %s AS hash, %s AS hash_key, make_timestamptz(since) AS since,
                     since_seq AS sequence, ended
              FROM %s\
              """,
              recipe.stored(),
              key.map(own -> own.of(salted)).orElse(salted),
              literal(key.map(KeyedHash::fingerprint).orElse(null)),
              keys));
    }
    return labelled(rows, removal, log.batch());
  }

  private Sql inputRows(Map<Long, Long> lost) {
    return Sql.of(
        "SELECT 'input' AS kind, * FROM %s",
        session.keep(
            "lost",
            Sql.of("input BIGINT, rows BIGINT"),
            lost.entrySet(),
            (out, each) -> out.append(each.getKey()).append(each.getValue())));
  }

  private Sql labelled(List<Sql> queries, String removal, long batch) {
    List<Sql> rows = new ArrayList<>(List.of(Sql.of("FROM %s", table.relation().none())));
    rows.addAll(queries);
    return session.keep(
        "expiries",
        Sql.of(
            "SELECT * REPLACE (%s AS table_name, %s AS removal, %s::BIGINT AS batch) FROM (%s)",
            literal(source.toString()),
            literal(removal),
            number(batch),
            Sql.join(" UNION ALL BY NAME ", rows)));
  }

  public void append(Sql staged) {
    table.append(session, Sql.of("FROM %s", staged));
  }

  /** Removes the rows of a removal that a later one, which has been committed, makes needless. */
  public void supersede(String earlier, String later) {
    hashKey(own()).ifPresent(this::hashAgain);
    table.replace(
        session,
        SqlTemplate.of(
                """
                ${isOwn} AND removal <> ${later}
                AND CASE kind WHEN 'input' THEN removal = ${earlier}
                         ELSE hash IN (SELECT hash FROM ${own} WHERE removal = ${later}) END\
                """)
            .with("isOwn", isOwn())
            .with("own", own())
            .with("earlier", literal(earlier))
            .with("later", literal(later))
            .sql(),
        null);
  }

  /** The hashes from before the lake had a key could be tested against a guess. */
  private void hashAgain(KeyedHash key) {
    Sql unkeyed = Sql.of("%s AND kind = 'key' AND hash_key IS NULL", isOwn());
    table.replace(
        session,
        unkeyed,
        Sql.of(
            "SELECT * REPLACE (%s AS hash, %s AS hash_key) FROM %s WHERE %s",
            key.of(Sql.of("hash")), literal(key.fingerprint()), table.relation(), unkeyed));
  }

  /** The hashes of the kept states. */
  public RecordedKeys keys() {
    return new RecordedKeys(table, Sql.of("%s AND kind = 'key'", isOwn()), Sql.of("hash_key"));
  }

  /** Has the kept states hold only in the shard that the table's rows become. */
  public void becomeShard(String shard) {
    Sql keys = Sql.of("%s AND kind = 'key'", isOwn());
    table.replace(
        session,
        keys,
        Sql.of(
            "SELECT * REPLACE (%s AS key_columns) FROM %s WHERE %s",
            Recipe.columnsInShard(shard), table.relation(), keys));
  }

  /**
   * Records what some other tables have lost as a removal of this one's, which is about to take
   * their rows. Returns the horizon for its next marker.
   */
  public Horizon takeOver(List<Donor> donors, boolean dryRun) {
    Optional<ChangelogMarker> state =
        catalog.load(Output.CHANGELOG.of(source)).map(ChangelogMarker::of);
    List<Horizon.Removal> removals =
        new ArrayList<>(state.map(ChangelogMarker::removal).stream().toList());
    Map<Long, Long> lost = state.map(this::lostRows).orElseGet(TreeMap::new);
    List<Sql> rows = new ArrayList<>();
    for (Donor donor : donors) {
      Expiries theirs = new Expiries(session, catalog, donor.log().table());
      NavigableMap<Long, Long> own = theirs.lostRows(donor.log().state());
      for (LedgerEntry entry : among(own, donor.log().entries())) {
        lost.put(entry.id() + donor.shift(), missingFrom(entry, own));
      }
      rows.add(
          Sql.of(
              "SELECT * REPLACE (%s AS key_columns) FROM %s WHERE kind = 'key'",
              Recipe.columnsInShard(donor.shard()), theirs.own()));
      removals.add(requireNonNull(donor.log().state().removal()));
    }
    rows.add(inputRows(lost));
    Horizon.Removal all =
        removals.stream()
            .reduce(Horizon.Removal.of(Long.MIN_VALUE, null), Horizon.Removal::following);
    if (!dryRun) {
      append(labelled(rows, all.id(), state.map(own -> own.attempt().batch()).orElse(0L)));
    }
    return Horizon.of(session, all.before(), 0, all);
  }

  /** A table that starts anew takes all of its input again. */
  public void tableDropped() {
    table.replace(session, isOwn(), null);
  }

  private String salt() {
    return session
        .list(Sql.of("SELECT salt FROM %s WHERE kind = 'key' LIMIT 1", own()), r -> r.getString(1))
        .stream()
        .findFirst()
        .orElseGet(() -> UUID.randomUUID().toString());
  }

  private Sql own() {
    return table.relation().where(isOwn()).sql();
  }

  private Sql isOwn() {
    return Sql.of("table_name = %s", literal(source.toString()));
  }
}
