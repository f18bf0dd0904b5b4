package dev.varve.internal.command.verify;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.varve.Finding.Check;
import dev.varve.internal.base.schema.Column;
import dev.varve.internal.base.schema.Conversion;
import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.util.Micros;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.base.util.Words;
import dev.varve.internal.command.verify.Comparison.Side;
import dev.varve.internal.config.From;
import dev.varve.internal.config.Output;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.Table;
import dev.varve.internal.format.TableName;
import dev.varve.internal.format.parquet.Scan;
import dev.varve.internal.pipeline.fold.Events;
import dev.varve.internal.pipeline.ingest.Ingest;
import dev.varve.internal.pipeline.merge.OutputTable;
import dev.varve.internal.pipeline.run.ShardColumn;
import dev.varve.internal.pipeline.source.DecodedRows;
import dev.varve.internal.pipeline.source.Delivery;
import dev.varve.internal.pipeline.source.Input;
import dev.varve.internal.pipeline.source.LiveSource.LiveTable;
import dev.varve.internal.pipeline.source.LiveSource.Suspects;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.pipeline.workspace.OutputTables;
import dev.varve.internal.state.changelog.Key;
import dev.varve.internal.state.changelog.OutputMarker;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.changelog.TableState;
import dev.varve.internal.state.ledger.InputIds;
import dev.varve.internal.state.ledger.InputStats;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.LogPosition;
import dev.varve.internal.state.ledger.Origin;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Compares one mirror with the live database. The database's rows are staged as a run would stage
 * them, so that declared types, renames and erasures apply, but nothing is committed.
 */
final class SourceCheck {
  private final Catalog catalog;
  private final Table changelog;
  private final Table mirror;
  private final TableLog log;

  private SourceCheck(Catalog catalog, Table changelog, Table mirror, TableLog log) {
    this.catalog = catalog;
    this.changelog = changelog;
    this.mirror = mirror;
    this.log = log;
  }

  /** Fixes the state to compare, whatever a run commits meanwhile. Empty without a mirror. */
  static Optional<SourceCheck> of(Session session, Catalog catalog, TableName name) {
    OutputTables tables = OutputTables.load(catalog, name);
    Table changelog = requireNonNull(tables.changelog());
    return Optional.ofNullable(tables.derived().get(Output.MIRROR))
        .map(
            mirror ->
                new SourceCheck(
                    catalog, changelog, mirror, TableLog.read(session, catalog, name, changelog)));
  }

  TableState mirrored() {
    TableLog then = log.asOf(OutputMarker.of(mirror).batch());
    return log.state().known(then.taken(), then.retractions());
  }

  /** Compares one shard's rows, or all if {@code shard} is empty. */
  void run(Session session, LiveTable live, String shard, Findings findings) {
    try {
      compare(session, live, shard, findings);
    } catch (RuntimeException e) {
      throw SourceProtection.told(e, log);
    }
  }

  private void compare(Session session, LiveTable live, String shard, Findings findings) {
    String what = shard.isEmpty() ? "" : " the shard " + shard;
    SourceProtection protection = new SourceProtection(session, log);
    List<Field> held = OutputMarker.of(mirror).columns();
    Relation rows =
        OutputTable.read(
            new Scan(mirror.fields(), mirror.files()),
            held,
            Output.MIRROR,
            log.settings(),
            all -> all);
    if (!shard.isEmpty()) {
      rows =
          rows.where(
              Sql.of(
                  "%s = %s",
                  Schema.alias(Names.indexOf(Field.names(held), From.SHARD)), Sql.literal(shard)));
    }
    Suspects suspects = live.suspects(session, rows.sql(), held, log.settings().key());
    Input source = input(0);
    Input inFlight = input(1);
    DecodedRows sourceRows =
        protection.ofRows(suspects.source().decode(session, source, new Remarks()));
    TableLog staged =
        stage(
            session,
            shard,
            List.of(source, inFlight),
            sourceRows.plus(
                protection.ofKeys(suspects.inFlight().decode(session, inFlight, new Remarks()))));
    List<LedgerEntry> changes =
        staged.entries().stream().filter(entry -> entry.id() == inFlight.id()).toList();
    if (changes.get(0).contents().has(InputStats.Trait.TRUNCATES)) {
      findings.note(
          "Not compared with the database: a truncate%s is in flight."
              .formatted(shard.isEmpty() ? "" : " of" + what));
      return;
    }
    Map<Sql, Field> columns = compared(staged.schema(), sourceRows);
    boolean keyed = !staged.settings().key().isEmpty();
    Key identity =
        keyed ? staged.key() : new Key(List.copyOf(columns.keySet()), staged.schema().columns());
    Sql moving =
        session.keep(
            "moving",
            Sql.of(
                "SELECT DISTINCT %s FROM %s",
                identity, new Events(staged).of(changes).relation(session)));
    new Comparison(session, findings, columns, identity.aliases(), keyed)
        .run(
            Check.SOURCE,
            "row",
            new Side(
                "the database",
                identity.notAmong(
                    staged
                        .changelog()
                        .rows(InputIds.listed(List.of(source.id())))
                        .where(Sql.of("_op <> 'delete'")),
                    moving)),
            new Side(
                mirror.name().toString(),
                identity.notAmong(widened(suspects.mirror(), held, staged.schema()), moving)));
    long skipped = session.count(moving);
    findings.note(
        skipped == 0
            ? "Compared%s with the database.".formatted(what)
            : "Compared%s with the database, but for %s in flight."
                .formatted(what, Words.count(skipped, "row")));
  }

  private Input input(int number) {
    return new Input(
        LedgerEntry.nextId(log.taken()) + number,
        Origin.ofPosition("the database", new LogPosition("", "", null), 0),
        null,
        null,
        null);
  }

  private TableLog stage(Session session, String shard, List<Input> inputs, DecodedRows rows) {
    Delivery read = Delivery.of(inputs, rows);
    Ingest.Base base =
        new Ingest.Base(
            log.table(),
            log.settings(),
            changelog,
            log.state(),
            log.taken(),
            log.retractions(),
            null,
            log.state().origins());
    return new Ingest(session, catalog, base, new Remarks())
        .stage(
            shard.isEmpty() ? read : ShardColumn.addTo(read.inShard(shard), log.state().origins()),
            Micros.now())
        .log();
  }

  /** By alias. A column that the database has dropped keeps its values in the mirror's old rows. */
  private Map<Sql, Field> compared(Schema schema, DecodedRows source) {
    Set<Integer> present =
        source.slices().stream()
            .flatMap(slice -> slice.fields().stream())
            .map(field -> schema.indexOf(field.name()))
            .collect(toSet());
    Map<Sql, Field> columns = new LinkedHashMap<>();
    for (int i = 0; i < schema.columns().size(); i++) {
      if (present.isEmpty()
          || present.contains(i)
          || log.shard().equals(Optional.of(Schema.alias(i)))
          || log.state().documents()) {
        columns.put(Schema.alias(i), schema.columns().get(i).field());
      }
    }
    return columns;
  }

  /** The mirror's rows in the types that also hold the database's. */
  private static Relation widened(Sql rows, List<Field> held, Schema schema) {
    List<Sql> values = new ArrayList<>();
    for (Column column : schema.columns()) {
      int old = Names.indexOf(Field.names(held), column.name());
      Sql value =
          old < 0
              ? Conversion.nullOf(column.type())
              : schema
                  .conversion()
                  .convert(
                      column.name(),
                      Sql.of("held.%s", Schema.alias(old)),
                      held.get(old).type(),
                      column.type());
      values.add(Sql.of("%s AS %s", value, Schema.alias(values.size())));
    }
    return Relation.ofQuery(
        Sql.of("SELECT %s FROM %s held", Sql.list(values), rows), Sql.names(schema.aliases()));
  }
}
