package dev.varve.internal.pipeline.erase;

import static dev.varve.internal.base.sql.Sql.literal;
import static java.util.Objects.requireNonNull;

import dev.varve.Receipt;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.util.StoredJson;
import dev.varve.internal.config.Output;
import dev.varve.internal.config.Tuning;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.Table;
import dev.varve.internal.format.TableName;
import dev.varve.internal.format.Write;
import dev.varve.internal.pipeline.workspace.OutputTables;
import dev.varve.internal.state.changelog.ChangelogMarker;
import dev.varve.internal.state.changelog.OutputMarker;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.erasures.ErasedRows;
import dev.varve.internal.state.erasures.Erasures;
import dev.varve.internal.state.ledger.Rejects;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** What a table holds of some erased keys or values. Finding that out changes nothing. */
public final class Holdings {
  private final Session session;
  private final Catalog catalog;
  private final TableLog log;
  private final Table changelog;
  private final ErasedRows erased;
  private final ChangelogScrub scrub;

  /** It fails if another engine has changed the changelog. */
  public Holdings(
      Session session,
      Catalog catalog,
      TableName name,
      Function<ChangelogMarker, ErasedRows> erasedIn) {
    OutputTables tables = OutputTables.load(catalog, name);
    this.session = session;
    this.catalog = catalog;
    this.log = tables.soundLog(session, catalog, name);
    this.changelog = requireNonNull(tables.changelog());
    this.erased = erasedIn.apply(log.state());
    long applied =
        tables.derived().values().stream()
            .mapToLong(table -> OutputMarker.of(table).batch())
            .min()
            .orElse(Long.MAX_VALUE);
    // Without the column, only a retracted row can have its values.
    boolean searches = erased.reachesColumns() || !log.retractions().isEmpty();
    this.scrub =
        ChangelogScrub.ofAll(
            session, log, searches ? changelog.files() : List.of(), erased, applied);
  }

  /** The hashes of the keys and values that were found, among others. */
  public Relation hashes() {
    return Relation.union(
        List.of(
            scrub.hashes(),
            rejects()
                .select(
                    SelectList.of().with("hash", Sql.of("unnest(%s)", erased.hashesOfReject())))));
  }

  /** What an erasure would remove. */
  public Receipt.Table preview() {
    return Receipts.of(session, catalog, log, session.keep("notes", notes()), erased);
  }

  /** Notes what goes, and removes it from the current files. */
  void remove(Erasures erasures, String request, Tuning tuning) {
    erasures.note(log.table(), request, log.batch(), session.keep("notes", notes()));
    // The changelog's commit comes first: it makes any batch in flight start again, and filter.
    Write write = catalog.begin(changelog, log.settings().layout(Output.CHANGELOG).storage());
    write.commit(scrub.edit(write.shape()), StoredJson.write(log.state().withErasures()));
    new Rejects(catalog).table().replace(session, isErasedReject(), null);
    TableLog left =
        TableLog.read(session, catalog, log.table(), catalog.load(changelog.name()).orElseThrow());
    new DerivedRows(session, catalog, left, erased.with(left.schema())).remove(tuning);
  }

  private Relation notes() {
    List<Relation> all = new ArrayList<>(new DerivedRows(session, catalog, log, erased).notes());
    all.add(scrub.notes());
    all.add(
        rejects()
            .select(
                SelectList.of()
                    .with("kind", literal("reject"))
                    .and("input", "row")
                    .with("copy", Sql.of("row_number() OVER (PARTITION BY input, \"row\")"))
                    .and("file", "message")));
    return Relation.union(all);
  }

  private Relation rejects() {
    return new Rejects(catalog).table().relation().where(isErasedReject());
  }

  private Sql isErasedReject() {
    return Sql.of("table_name = %s AND %s", literal(log.table().toString()), erased.inReject());
  }
}
