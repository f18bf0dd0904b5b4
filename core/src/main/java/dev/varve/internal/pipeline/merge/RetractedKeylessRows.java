package dev.varve.internal.pipeline.merge;

import dev.varve.internal.base.schema.Column;
import dev.varve.internal.base.schema.Conversion;
import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.config.Output;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.format.DataFile;
import dev.varve.internal.pipeline.fold.Events;
import dev.varve.internal.pipeline.fold.Keyless;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.ledger.InputPart;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * The few rows that an append-only table loses to a retraction, such as the cut last line of a file
 * that has grown. Its tables do not say which input a row came from, so each is found by its values
 * and time. Rows that agree in those are alike, and it does not matter which of them goes.
 */
final class RetractedKeylessRows {
  /** More are not worth looking up: the tables are written again. */
  private static final int MOST = 10_000;

  private final Merge merge;
  private final Relation versions;

  private RetractedKeylessRows(Merge merge, Relation versions) {
    this.merge = merge;
    this.versions = versions;
  }

  /**
   * The versions that some parts gave when the tables were last written. Empty if there are many.
   */
  static Optional<RetractedKeylessRows> of(Merge merge, List<InputPart> parts) {
    TableLog then = merge.log().asOf(merge.basis().reached());
    TableLog lost = then.within(parts);
    Rows versions =
        new Events(lost)
            .of(lost.entries())
            .map((task, events) -> Keyless.versionOfEach(task, then, events));
    if (merge.runner().count(versions) > MOST) {
      return Optional.empty();
    }
    Relation kept =
        merge
            .session()
            .keep("retracted", merge.runner().gather("retracting", versions, (task, some) -> some));
    return Optional.of(new RetractedKeylessRows(merge, kept));
  }

  /** Their (file_no, pos, open) in some files of a table. */
  Rows in(OutputTable table, List<DataFile> files) {
    Session session = merge.session();
    boolean mirror = table.output() == Output.MIRROR;
    Sql time = mirror ? Sql.of("t") : Sql.of("valid_from");
    Sql digest = digest(time, mirror ? Sql.NULL : Sql.of("valid_to"));
    Relation wanted =
        (mirror ? versions.where(Sql.of("valid_to IS NULL")) : versions)
            .select(SelectList.of().with("time", time).with("digest", digest));
    List<Long> times =
        session.list(Sql.of("SELECT DISTINCT time FROM %s", wanted), row -> row.getLong(1));
    List<String> digests =
        session.list(Sql.of("SELECT DISTINCT digest FROM %s", wanted), row -> row.getString(1));
    Relation alike =
        merge
            .runner()
            .gather(
                "retracting",
                table
                    .rows(files, List.of())
                    .where(Sql.in(time, times))
                    .select(SelectList.of("file_no", "pos", "open").with("digest", digest)),
                (task, some) ->
                    some.where(
                        Sql.of(
                            "digest IN (SELECT unnest([%s]::VARCHAR[]))",
                            Sql.list(digests, Sql::literal))));
    return Rows.in(
        Relation.ofQuery(
            Sql.of(
                """
                SELECT file_no, pos, open FROM %s JOIN %s USING (digest)
                QUALIFY row_number() OVER (PARTITION BY digest ORDER BY file_no DESC, pos DESC) <= n\
                """,
                alike, wanted.countedBy("digest")),
            "file_no",
            "pos",
            "open"));
  }

  private Sql digest(Sql begins, Sql ends) {
    List<Column> columns = merge.log().schema().columns();
    return Sql.of(
        "sha256(to_json([%s::VARCHAR, %s::VARCHAR, %s]))",
        begins,
        ends,
        Sql.list(
            IntStream.range(0, columns.size())
                .mapToObj(i -> Conversion.toText(Schema.alias(i), columns.get(i).type()))
                .toList()));
  }
}
