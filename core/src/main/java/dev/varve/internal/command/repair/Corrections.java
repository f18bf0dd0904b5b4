package dev.varve.internal.command.repair;

import static dev.varve.internal.base.sql.Sql.literal;
import static dev.varve.internal.base.sql.Sql.number;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.varve.VarveException;
import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.sql.RowExpression;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlFailure;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.base.util.StoredJson;
import dev.varve.internal.config.FieldRule;
import dev.varve.internal.config.PrivacySettings;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.privacy.Protector;
import dev.varve.internal.pipeline.privacy.StoredValues;
import dev.varve.internal.pipeline.replay.RejectDecoder;
import dev.varve.internal.pipeline.source.DecodedRows;
import dev.varve.internal.pipeline.source.Delivery;
import dev.varve.internal.pipeline.source.Input;
import dev.varve.internal.pipeline.source.RawLayout;
import dev.varve.internal.pipeline.source.Remarks;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Puts a user's lines in the place of rejects' text. Under privacy settings a line is either the
 * source's own, which passes them all, or an edit of the stored text, in which each changed value
 * is taken as the source's.
 */
final class Corrections {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Pattern HASH = Pattern.compile("(?<![0-9a-f])[0-9a-f]{64}(?![0-9a-f])");

  /**
   * A reject's new text, and the number of the settings that it has yet to pass; 0 for none or all.
   */
  private record Line(long input, long row, String raw, String layout, int pass) {}

  private final Session session;
  private final TableSettings settings;
  private final Protector rules;
  private final List<PrivacySettings> passes = new ArrayList<>(List.of(PrivacySettings.NONE));
  private final Map<List<String>, Integer> passByChanged = new HashMap<>();
  private final Sql rejects;

  /** The file is null if there are no corrections. */
  Corrections(
      Session session,
      TableName table,
      TableSettings settings,
      Schema schema,
      Sql standing,
      @Nullable Path file) {
    this.session = session;
    this.settings = settings;
    this.rules = Protector.of(session, settings, schema);
    this.rejects =
        session.keep(
            "rejects",
            file == null
                ? Sql.of("SELECT *, 0 AS pass FROM %s", standing)
                : corrected(standing, read(table, file)));
  }

  /** The ids of the inputs that have rejects. */
  Set<Long> inputs() {
    return new TreeSet<>(
        session.list(Sql.of("SELECT DISTINCT input FROM %s", rejects), row -> row.getLong(1)));
  }

  /** The rejects as rows. Those that are as the source sent them have yet to pass the settings. */
  DecodedRows decode(RejectDecoder decoder, Map<Long, Input> inputs, Remarks remarks) {
    DecodedRows all = Delivery.NOTHING.rows();
    for (int pass = 0; pass < passes.size(); pass++) {
      DecodedRows rows =
          decoder.decode(
              Sql.of("(FROM %s WHERE pass = %s)", rejects, number(pass)), inputs, remarks);
      Protector.Result result =
          new Protector(passes.get(pass), settings.asStored(), rules.schema(), rules.hash())
              .apply(session, rows, any -> true, StoredValues.NONE);
      if (!result.unresolved().isEmpty()) {
        throw VarveException.failed(
            "A corrected reject leaves out a value that 'where' or 'compute' needs. Give the row's"
                + " whole line as the source has it.");
      }
      all = all.plus(result.rows());
    }
    return all;
  }

  private Sql read(TableName table, Path file) {
    try {
      return session.keep(
          "corrections",
          Sql.of(
              """
              SELECT input, "row", last(raw) AS corrected
              FROM read_json(%s, hive_partitioning = false,
                columns = {table_name: 'VARCHAR', input: 'BIGINT', "row": 'BIGINT', raw: 'VARCHAR'})
              WHERE table_name = %s OR CASE WHEN table_name IS NULL OR input IS NULL OR "row" IS NULL
                THEN error('a field is missing') END
              GROUP BY ALL\
              """,
              Sql.files(List.of(file)), literal(table.toString())));
    } catch (SqlFailure e) {
      throw VarveException.failed(
          "Cannot read %s as JSON lines of table_name, input, row and raw: %s",
          file, e.getMessage());
    }
  }

  private Sql corrected(Sql standing, Sql given) {
    List<Line> lines =
        session.list(
            Sql.of(
                """
                SELECT input, "row", file, raw, layout, corrected FROM %s JOIN %s USING (input, "row")
                WHERE corrected IS NOT NULL AND corrected IS DISTINCT FROM raw\
                """,
                standing, given),
            row ->
                line(
                    new Line(row.getLong(1), row.getLong(2), row.getString(6), row.getString(5), 0),
                    "row %d of %s".formatted(row.getLong(2), row.getString(3)),
                    row.getString(4)));
    Sql table =
        session.keep(
            "lines",
            Sql.of(
                "input BIGINT, \"row\" BIGINT, new_raw VARCHAR, new_layout VARCHAR, new_pass"
                    + " INTEGER"),
            lines,
            (out, line) ->
                out.append(line.input)
                    .append(line.row)
                    .append(line.raw)
                    .append(line.layout)
                    .append(line.pass));
    return Sql.of(
        """
        SELECT r.* REPLACE (coalesce(new_raw, raw) AS raw, coalesce(new_layout, layout) AS layout), coalesce(new_pass, 0) AS pass
        FROM %s r LEFT JOIN %s USING (input, "row")\
        """,
        standing, table);
  }

  private Line line(Line given, String place, @Nullable String stored) {
    RawLayout layout = StoredJson.read(given.layout, RawLayout.class);
    boolean logged = layout.form() == RawLayout.Form.LOGGED;
    if (!layout.isProtected() && (!logged || settings.privacy().isEmpty())) {
      return given;
    }
    JsonNode text = parse(given.raw);
    RawLayout source = layout.isOfEvents() ? RawLayout.EVENT : layout.source();
    if (!(logged
        ? text.has("row") && text.has("change")
        : text.isObject() && isEdit(text, layout, stored))) {
      if (source == null) {
        throw VarveException.failed(
            "The correction of %s must have the form of the reject's own text, which is JSON.",
            place);
      }
      return new Line(given.input, given.row, given.raw, StoredJson.write(source), 0);
    }
    JsonNode old = parse(requireNonNullElse(stored, ""));
    if (logged
        && !settings.privacy().isEmpty()
        && Stream.of("/change/old", "/change/event/patch")
            .anyMatch(part -> !text.at(part).equals(old.at(part)))) {
      throw refusal(place, "alters its before-image or its partial update");
    }
    JsonNode row = logged ? text.path("row") : text;
    JsonNode oldRow = logged ? old.path("row") : old;
    List<String> changed =
        layout.names().stream().filter(name -> !row.path(name).equals(oldRow.path(name))).toList();
    for (String name : changed) {
      FieldRule rule = rules.ruleOf(name);
      if ((rule.action() == FieldRule.Action.HASH || rule.mayHashMembers())
          && HASH.matcher(row.path(name).toString()).find()) {
        throw refusal(
            place, "changes '%s' to what looks like a hash. Give the plain value".formatted(name));
      }
    }
    int pass =
        passByChanged.computeIfAbsent(
            changed,
            names -> {
              passes.add(settingsFor(names, place));
              return passes.size() - 1;
            });
    return new Line(given.input, given.row, given.raw, given.layout, pass);
  }

  /** A row of Parquet is JSON too. It is the source's own if it has a field that was left out. */
  private static boolean isEdit(JsonNode text, RawLayout layout, @Nullable String stored) {
    RawLayout source = layout.source();
    return source == null
        || source.form() != RawLayout.Form.JSON
        || (stored != null
            && source.names().stream()
                .noneMatch(name -> text.has(name) && !layout.names().contains(name)));
  }

  /** What must act on a stored row in which some fields have the source's values again. */
  private PrivacySettings settingsFor(List<String> changed, String place) {
    PrivacySettings all = settings.privacy();
    Predicate<String> isChanged =
        column ->
            changed.stream()
                .anyMatch(
                    name ->
                        Names.same(rules.renames().column(name), rules.renames().column(column)));
    BiPredicate<RowExpression, Boolean> mustAct =
        (expression, isTarget) -> {
          boolean touched = isTarget || expression.reads().stream().anyMatch(isChanged);
          if (touched
              && !expression.reads().stream().allMatch(isChanged.or(rules::isStoredAsItComes))) {
            throw refusal(
                place, "needs 'where' or 'compute' to read a value that its text no longer has");
          }
          return touched;
        };
    Map<String, String> compute = new LinkedHashMap<>(all.compute());
    all.expressions()
        .forEach(
            (column, expression) -> {
              if (!mustAct.test(expression, isChanged.test(column))) {
                compute.remove(column);
              }
            });
    String prefix = settings.capture().beforePrefix();
    List<String> plain = new ArrayList<>(compute.keySet());
    plain.addAll(changed);
    if (changed.stream()
        .anyMatch(
            name ->
                Names.fold(name).startsWith(Names.fold(prefix))
                    && !rules.isStoredAsItComes(name.substring(prefix.length())))) {
      throw refusal(place, "alters its before-image");
    }
    return new PrivacySettings(
        all.include(),
        all.exclude(),
        all.hash(),
        compute,
        all.filter().filter(filter -> mustAct.test(filter, false)).isPresent() ? all.where() : null,
        all.hashesBut(plain, rules.renames()));
  }

  private static VarveException refusal(String place, String problem) {
    return VarveException.failed(
        "The correction of %s %s. Nothing was tried again. The row's whole line, as the source has"
            + " it, can always be given.",
        place, problem);
  }

  /** A missing node if it is no JSON. */
  private static JsonNode parse(String text) {
    try {
      return JSON.readTree(text);
    } catch (JsonProcessingException notJson) {
      return MissingNode.getInstance();
    }
  }
}
