package dev.varve.internal.command.query;

import static dev.varve.internal.base.sql.Sql.identifier;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import dev.varve.QueryOptions;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.store.FileHandle;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.config.Output;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.DataFile;
import dev.varve.internal.format.Naming;
import dev.varve.internal.format.Table;
import dev.varve.internal.format.TableName;
import dev.varve.internal.format.parquet.RowGroups;
import dev.varve.internal.format.parquet.Scan;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.state.changelog.Changelog;
import dev.varve.internal.state.changelog.ChangelogMarker;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.changelog.TakenInputs;
import dev.varve.internal.state.ledger.InputPart;
import dev.varve.internal.state.ledger.Ledger;
import dev.varve.internal.state.ledger.Rejects;
import dev.varve.internal.state.ledger.Retractions;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Presents a lake's tables to a query, at the moment that it asks for. */
final class Views {
  private static final Pattern LISTS_TABLES =
      Pattern.compile("\\bshow\\b|information_schema|duckdb_");

  private final Session session;
  private final Catalog catalog;
  private final Naming naming;
  private final QueryOptions options;
  private final Set<String> hints = new LinkedHashSet<>();

  private final Set<Path> files = new HashSet<>();
  private final Set<Sql.Input> inputs = new LinkedHashSet<>();

  Views(Session session, Catalog catalog, Naming naming, QueryOptions options) {
    this.naming = naming;
    this.session = session;
    this.catalog = catalog;
    this.options = options;
  }

  /** Opens only the tables whose names occur in the statement, since a lake may have thousands. */
  void createFor(String sql) {
    // The past of a source table can be shown without its mirror.
    List<TableName> tables =
        catalog.tables().stream()
            .flatMap(
                table ->
                    Stream.concat(
                        Stream.of(table),
                        Output.CHANGELOG
                            .sourceOf(table)
                            .filter(source -> options.asOf() != null)
                            .stream()))
            .distinct()
            .toList();
    String text = Names.fold(sql).replace("\"\"", "\"");
    Map<String, List<TableName>> named =
        tables.stream()
            .filter(
                table ->
                    LISTS_TABLES.matcher(text).find()
                        || Pattern.compile(
                                "(?<!\\w)" + Pattern.quote(Names.fold(table.name())) + "(?!\\w)")
                            .matcher(text)
                            .find())
            .collect(groupingBy(table -> Names.fold(table.name())));
    if (named.isEmpty()) {
      hints.add(
          "The lake has "
              + Remarks.some(tables.stream().map(TableName::toString).sorted().toList())
              + ".");
    }
    named.values().forEach(this::createViews);
  }

  /** The reads of remote files in the views, which a statement over them must carry. */
  Set<Sql.Input> inputs() {
    return inputs;
  }

  /** The files that the views read. */
  Set<Path> files() {
    return files;
  }

  /** Sentences that may explain why a statement did not find a table. */
  String hints() {
    return hints.stream().map(hint -> " " + hint).collect(joining());
  }

  /** A name needs no namespace if it is unique, or if the only rival is one of Varve's own. */
  private void createViews(List<TableName> sameName) {
    List<TableName> users =
        sameName.stream().filter(table -> !table.namespace().equals(TableName.VARVE)).toList();
    List<TableName> claimants = users.isEmpty() ? sameName : users;
    if (claimants.size() > 1) {
      hints.add("Several tables share a name; add the namespace: " + claimants + ".");
    }
    for (TableName table : sameName) {
      Sql query = query(table).orElse(null);
      if (query != null) {
        session.execute(Sql.of("CREATE SCHEMA IF NOT EXISTS %s", identifier(table.namespace())));
        createView(table.namespace(), table.name(), query);
        if (claimants.equals(List.of(table))) {
          createView(TableName.MAIN, table.name(), query);
        }
      }
    }
  }

  private void createView(String namespace, String name, Sql query) {
    inputs.addAll(query.inputs());
    session.execute(
        Sql.of(
            "CREATE OR REPLACE VIEW memory.%s.%s%s AS %s",
            identifier(namespace), identifier(name), columns(query), query));
  }

  /** The past and the changelog are put together under the source's names. */
  private Sql columns(Sql query) {
    if (!naming.plain()) {
      return Sql.EMPTY;
    }
    List<Sql> names =
        session.list(
            Sql.of("DESCRIBE %s", query), row -> identifier(naming.name(row.getString(1))));
    return Sql.of("(%s)", Sql.list(names));
  }

  private Optional<Sql> query(TableName name) {
    Instant asOf = options.asOf();
    if (asOf != null && catalog.load(Output.CHANGELOG.of(name)).isPresent()) {
      AsOf past = AsOf.load(session, catalog, name);
      addFiles(past.source().files());
      return Optional.of(past.mirror(session, asOf, files::add));
    }
    Table latest = catalog.load(name).orElse(null);
    if (latest == null) {
      return Optional.empty();
    }
    Table table =
        options.atCommit() == null ? latest : latest.atCommit(options.atCommit()).orElse(null);
    if (table == null) {
      hints.add("The lake keeps no commit of %s from that time or before.".formatted(name));
      return Optional.empty();
    }
    List<DataFile> live = table.files();
    addFiles(live);
    if (ChangelogMarker.isChangelog(latest)) {
      return Optional.of(
          new Changelog(ChangelogMarker.of(latest), latest.fields(), table)
              .without(retracted(latest, table))
              .forUsers());
    }
    Sql whole = Scan.whole(table.shownFields(), live);
    return Optional.of(
        name.equals(Rejects.NAME) && options.atCommit() == null
            ? Sql.of(
                "FROM (%s) WHERE NOT %s",
                whole, Rejects.isRetracted(TakenInputs.retractions(session, catalog)))
            : whole);
  }

  /** The parts of a changelog that did not count at one of its commits. */
  private List<InputPart> retracted(Table latest, Table shown) {
    return Output.CHANGELOG
        .sourceOf(latest.name())
        .filter(new Ledger(catalog).retracting(session)::contains)
        .map(source -> TableLog.read(session, catalog, source, latest).retractions())
        .map(
            all ->
                options.atCommit() == null
                    ? all
                    : all.upTo(ChangelogMarker.of(shown).attempt().batch()))
        .map(Retractions::ofRows)
        .orElse(List.of());
  }

  private void addFiles(List<DataFile> read) {
    RowGroups.announce(session, read);
    read.stream().flatMap(DataFile::withDeadRowFiles).map(FileHandle::path).forEach(files::add);
  }
}
