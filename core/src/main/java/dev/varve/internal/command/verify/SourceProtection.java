package dev.varve.internal.command.verify;

import dev.varve.internal.base.schema.Conversion;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.config.PrivacySettings;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.pipeline.privacy.HashKeyCheck;
import dev.varve.internal.pipeline.privacy.NameCheck;
import dev.varve.internal.pipeline.privacy.Protector;
import dev.varve.internal.pipeline.privacy.StoredValues;
import dev.varve.internal.pipeline.source.DecodedRows;
import dev.varve.internal.pipeline.source.Quotations;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.pipeline.source.Slice;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.ledger.Rejects;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Takes a source's rows through a table's privacy settings, as a run would, before they are
 * compared.
 */
final class SourceProtection {
  private final Session session;
  private final Protector rules;

  SourceProtection(Session session, TableLog log) {
    HashKeyCheck.requireSame(session, log.table(), log.state());
    this.session = session;
    this.rules = Protector.of(session, log.settings(), log.schema());
  }

  /** Whole rows that are to be staged, which makes a delete of each that is outside the filter. */
  DecodedRows ofRows(DecodedRows given) {
    if (!rules.privacy().isEmpty()) {
      new NameCheck(rules, given).run(session, false, new Remarks());
    }
    return apply(rules, given);
  }

  /** Only the rows inside the filter. One on which an expression fails counts as malformed. */
  DecodedRows ofExport(DecodedRows given) {
    if (rules.privacy().isEmpty()) {
      return given;
    }
    DecodedRows rows = ofRows(given);
    List<Slice> slices = new ArrayList<>();
    List<Rows> malformed = new ArrayList<>(rows.malformed());
    for (Slice slice : rows.slices()) {
      slices.add(slice.with(slice.rows().where(Sql.of("NOT outside AND withheld IS NULL"))));
      malformed.add(
          slice
              .rows()
              .where(Sql.of("NOT outside AND withheld IS NOT NULL"))
              .select(
                  SelectList.of("input", "row_no")
                      .with("reason", Sql.of("withheld"))
                      .with("raw", Sql.of("NULL::VARCHAR"))
                      .with("layout", slice.rejectLayout())
                      .with("message", Conversion.nullOf(Rejects.MESSAGE))));
    }
    return rows.with(slices, malformed, rows.rowsRead());
  }

  /**
   * Changes of which only the key counts, if there is one. They may lack what else an expression
   * reads.
   */
  DecodedRows ofKeys(DecodedRows given) {
    TableSettings settings = rules.settings();
    if (settings.key().isEmpty()) {
      return apply(rules, given);
    }
    Map<String, String> compute = new LinkedHashMap<>(rules.privacy().compute());
    compute.keySet().removeIf(column -> !settings.isKey(column));
    PrivacySettings all = rules.privacy();
    PrivacySettings ofKey =
        all.isEmpty()
            ? all
            : new PrivacySettings(settings.key(), List.of(), all.hash(), compute, null);
    return apply(new Protector(ofKey, settings, rules.schema(), rules.hash()), given);
  }

  /** What to say of a failure while a source's rows were read. */
  static RuntimeException told(RuntimeException failure, TableLog log) {
    return log.settings().privacy().isEmpty() ? failure : Quotations.removedFrom(failure);
  }

  private DecodedRows apply(Protector some, DecodedRows rows) {
    return some.apply(session, rows, slice -> true, StoredValues.NONE).rows();
  }
}
