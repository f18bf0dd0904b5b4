package dev.varve.internal.pipeline.privacy;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Renames;
import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.sql.KeyedHash;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.config.FieldRule;
import dev.varve.internal.config.PrivacySettings;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.exec.TaskRunner;
import dev.varve.internal.pipeline.source.DecodedRows;
import dev.varve.internal.pipeline.source.Quotations;
import dev.varve.internal.pipeline.source.Slice;
import dev.varve.internal.pipeline.source.UnreadableInput;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Applies privacy settings to decoded rows, before anything of them is checked or stored: {@code
 * where} and {@code compute}, then {@code hash_columns}, then {@code include_columns} and {@code
 * exclude_columns}.
 *
 * @param privacy what to apply, which for old rows is only a part of the table's settings
 * @param schema the table's columns so far
 */
public record Protector(
    PrivacySettings privacy, TableSettings settings, Schema schema, @Nullable KeyedHash hash)
    implements Serializable {

  /**
   * The rows that are left.
   *
   * @param leftOut how many the filter has stopped without a trace
   * @param unresolved the {@code input} and {@code row_no} of those that lack a value which an
   *     expression needs. They must not be committed
   */
  public record Result(DecodedRows rows, long leftOut, List<Rows> unresolved) {}

  /** The slice is null if it is unreadable. */
  private record Outcome(@Nullable ProtectedSlice slice, Map<String, String> unreadable)
      implements Serializable {}

  /** With all of a table's settings. */
  public static Protector of(Session session, TableSettings settings, Schema schema) {
    return new Protector(settings.privacy(), settings, schema, KeyedHash.of(session).orElse(null));
  }

  /**
   * Whether a slice is as the source sent it. Logged rows and their rejects are protected already.
   */
  public static boolean isFromSource(Slice slice) {
    return slice.form() != Slice.Form.REPLAYED
        && !slice.layout().isProtected()
        && slice.protection() == null;
  }

  /** Acts on some of the slices, and takes the text from all the rows that could not be split. */
  public Result apply(
      Session session, DecodedRows rows, Predicate<Slice> chosen, StoredValues stored) {
    if (privacy.isEmpty()) {
      return new Result(rows, 0, List.of());
    }
    Protector rules = this;
    List<Outcome> outcomes =
        TaskRunner.of(session)
            .map(
                "protecting",
                rows.slices().stream().filter(chosen).toList(),
                slice -> slice.rows().size(),
                (task, slice) -> {
                  try {
                    return new Outcome(ProtectedSlice.of(task, slice, rules, stored), Map.of());
                  } catch (UnreadableInput e) {
                    return new Outcome(null, e.reasons());
                  }
                });
    Map<String, String> unreadable = new TreeMap<>();
    outcomes.forEach(outcome -> unreadable.putAll(outcome.unreadable()));
    if (!unreadable.isEmpty()) {
      throw new UnreadableInput(unreadable);
    }
    List<ProtectedSlice> done =
        outcomes.stream().map(each -> requireNonNull(each.slice())).toList();
    Iterator<ProtectedSlice> next = done.iterator();
    List<Slice> slices = new ArrayList<>();
    rows.slices().forEach(slice -> slices.add(chosen.test(slice) ? next.next().slice() : slice));
    Map<Long, Long> read = new HashMap<>(rows.rowsRead());
    done.forEach(each -> each.leftOut().forEach((input, n) -> read.merge(input, -n, Long::sum)));
    return new Result(
        rows.with(slices, rows.malformed().stream().map(Protector::withoutText).toList(), read),
        done.stream().flatMap(each -> each.leftOut().values().stream()).mapToLong(n -> n).sum(),
        done.stream().flatMap(each -> Stream.ofNullable(each.unresolved())).toList());
  }

  /** Whether a column is neither computed, hashed nor left out, though a field within it may be. */
  public boolean isStoredAsItComes(String column) {
    return computedAs(column).isEmpty() && ruleOf(column).action() == FieldRule.Action.KEEP;
  }

  /** The columns that the expressions read. */
  public List<String> columnsRead() {
    return Stream.concat(privacy.filter().stream(), privacy.expressions().values().stream())
        .flatMap(expression -> expression.reads().stream())
        .distinct()
        .toList();
  }

  public FieldRule ruleOfRow() {
    return FieldRule.ofRow(privacy, renames());
  }

  /**
   * A before-image whose column is missing from its file is a column, and must not give that away.
   */
  public FieldRule ruleOf(String column) {
    FieldRule own = ruleOfRow().member(column);
    String prefix = settings.capture().beforePrefix();
    return own.action() == FieldRule.Action.KEEP
            && privacy.include().isEmpty()
            && Names.fold(column).startsWith(Names.fold(prefix))
        ? ruleOfRow().member(column.substring(prefix.length()))
        : own;
  }

  /** The name in {@code compute} for a field's column. */
  Optional<String> computedAs(String field) {
    return privacy.compute().keySet().stream()
        .filter(column -> renames().isOf(column, field))
        .findFirst();
  }

  /** Whether a column orders the changes, and is no part of the key. */
  boolean isCapture(String column) {
    return !settings.isKey(column)
        && Stream.concat(
                Stream.ofNullable(settings.capture().time()),
                settings.capture().sequence().stream())
            .anyMatch(own -> Names.same(renames().column(own), renames().column(column)));
  }

  /** Whether the settings need a field's values, and not just its text. */
  boolean reads(String field, Slice slice) {
    FieldRule rule = ruleOf(field);
    Type own = slice.fields().get(Names.indexOf(Field.names(slice.fields()), field)).type();
    return rule.action() == FieldRule.Action.HASH
        || (rule.mayAlterMembers() && settings.columns().typeOf(field).orElse(own).isNested())
        || columnsRead().stream().anyMatch(column -> renames().isOf(column, field));
  }

  public Renames renames() {
    return schema.renames().plus(settings.columns().renames());
  }

  private static Rows withoutText(Rows malformed) {
    return malformed.map(
        (task, rows) ->
            rows.replacing("raw", Sql.of("NULL::VARCHAR"))
                .replacing("reason", Quotations.removedFrom(Sql.of("reason"))));
  }
}
