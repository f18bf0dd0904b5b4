package dev.varve.internal.pipeline.privacy;

import static dev.varve.internal.base.sql.Sql.literal;

import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.base.schema.WrittenJson;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.config.AddedColumn;
import dev.varve.internal.config.FieldRule;
import dev.varve.internal.pipeline.source.Slice;
import dev.varve.internal.state.changelog.BareDeletes;
import dev.varve.internal.state.erasures.ErasedKeys;
import dev.varve.internal.state.ledger.InputStats;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Brings what events say beside their fields into line with the fields that are left. */
record EventDetails(
    Slice slice, Protector rules, SourceRow row, ProtectedFields fields, Steps steps, Sql bare) {

  /** Other values for some of the columns that describe an event. */
  Map<String, Sql> columns(List<Sql> failures) {
    Map<String, Sql> columns = new LinkedHashMap<>();
    if (!slice.lacking().contains(AddedColumn.BEFORE)) {
      columns.put("event_old", beforeImage());
    }
    if (!slice.lacking().contains(AddedColumn.AS_WRITTEN)) {
      columns.put("event_written", unlessBare(writtenJson()));
    }
    columns.put("event_unavailable", unlessBare(unavailable()));
    if (SourceRow.mayBePatched(slice)) {
      columns.put(
          "event", Sql.of("struct_update(event, patch := %s)", unlessBare(patch(failures))));
    }
    return columns;
  }

  /** It keeps only what is known to be harmless, as it may name a column that the slice lacks. */
  private Sql beforeImage() {
    List<Sql> kept = new ArrayList<>(List.of(ErasedKeys.LINKED, BareDeletes.MARK));
    List<Sql> redacted = new ArrayList<>();
    for (ProtectedField field : fields.all()) {
      boolean isKey = rules.settings().isKey(field.name());
      if (isKey
          ? rules.isStoredAsItComes(field.name())
          : field.asItCame()
              && !rules.ruleOf(field.name()).mayAlterMembers()
              && rules.privacy().where() == null) {
        kept.add(row.namesOf(field.name()));
      } else if (!isKey) {
        fields
            .oldText(field.name())
            .ifPresent(
                text ->
                    redacted.add(
                        Sql.of(
                            "WHEN lower(e.key) IN (%s) THEN %s",
                            row.namesOf(field.name()), steps.add(text))));
      }
    }
    return SqlTemplate.of(
            """
            CASE WHEN event_old IS NOT NULL THEN map_from_entries(nullif(list_concat(
              list_filter(list_transform(map_entries(event_old), lambda e:
                {'key': e.key, 'value': CASE WHEN lower(e.key) IN (${kept}) THEN e.value ${redacted} END}),
                lambda e: e.value IS NOT NULL OR lower(e.key) IN (${kept})),
              list_filter([${altered}]::STRUCT(key VARCHAR, value VARCHAR)[], lambda e: e.value IS NOT NULL)), [])) END\
            """)
        .with("kept", Sql.list(kept))
        .with("redacted", Sql.join(" ", redacted))
        .with(
            "altered",
            Sql.list(
                fields.oldKey().entrySet(),
                part ->
                    Sql.of(
                        "{'key': %s, 'value': %s}",
                        literal(part.getKey()), steps.add(part.getValue().text()))))
        .sql();
  }

  private Sql writtenJson() {
    Map<String, Sql> json = new LinkedHashMap<>();
    for (ProtectedField field : fields.all()) {
      if (WrittenJson.isKeptFor(field.field().type()) && rules.computedAs(field.name()).isEmpty()) {
        Sql written = WrittenJson.entry(Sql.of("event_written"), List.of(field.name()));
        json.put(
            field.name(),
            new Redaction(rules.hash(), steps)
                .of(rules.ruleOf(field.name()), new Redaction.Typed(written, Scalar.STRING))
                .map(Redaction.Typed::value)
                .orElse(Sql.of("NULL::VARCHAR")));
      }
    }
    return WrittenJson.map(json);
  }

  /** A computed column is unavailable if all that it reads is, whatever its source's column is. */
  private Sql unavailable() {
    Sql list = Sql.of("event_unavailable");
    if (slice.lacking().contains(AddedColumn.UNAVAILABLE)) {
      return list;
    }
    List<String> gone =
        Field.names(slice.fields()).stream()
            .filter(name -> rules.ruleOf(name).action() == FieldRule.Action.DROP)
            .toList();
    if (!gone.isEmpty() && !slice.layout().isOfEvents()) {
      list =
          steps.add(
              Sql.of(
                  "nullif(list_filter(%s, lambda name: lower(name) NOT IN (%s)), [])",
                  list, Sql.list(gone, row::namesOf)));
    }
    for (Map.Entry<String, Sql> column : fields.unchanged().entrySet()) {
      list =
          steps.add(
              SqlTemplate.of(
                      """
                      CASE WHEN ${list} IS NULL THEN NULL
                           WHEN ${unchanged} THEN list_distinct(list_append(${list}, ${name}))
                           WHEN list_contains(${list}, ${omitted}) THEN list_append(${list}, ${setToNull})
                           ELSE nullif(list_filter(${list}, lambda name: lower(name) NOT IN (${names})), []) END\
                      """)
                  .with("list", list)
                  .with("unchanged", column.getValue())
                  .with("name", literal(column.getKey()))
                  .with("names", row.namesOf(column.getKey()))
                  .with("omitted", literal(InputStats.ALL_OMITTED))
                  .with("setToNull", literal(InputStats.SET_TO_NULL + Names.fold(column.getKey())))
                  .sql());
    }
    return list;
  }

  private Sql patch(List<Sql> failures) {
    PatchRedaction redaction =
        new PatchRedaction(
            rules.ruleOfRow(), List.copyOf(rules.privacy().compute().keySet()), rules.renames());
    Sql patch =
        steps.add(
            TextFunction.of("patch", redaction, null, redaction, steps)
                .call(Sql.of("event.patch")));
    failures.add(
        Sql.of(
            "CASE WHEN NOT %s AND event.patch IS NOT NULL AND %s IS NULL THEN %s END",
            bare,
            patch,
            literal(
                "it changes a part of a hashed value. Capture whole documents, or hash the fields"
                    + " within it")));
    for (Map.Entry<String, Sql> column : fields.unchanged().entrySet()) {
      if (!rules.settings().isKey(column.getKey())) {
        patch =
            steps.add(
                Sql.of(
                    "CASE WHEN %s THEN %s ELSE %s END",
                    column.getValue(), patch, PatchRedaction.setting(patch, column.getKey())));
      }
    }
    return patch;
  }

  private Sql unlessBare(Sql value) {
    return bare.equals(Sql.FALSE) ? value : Sql.of("CASE WHEN NOT %s THEN %s END", bare, value);
  }
}
