package dev.varve.internal.pipeline.source.files.csv;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNullElse;

import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.util.Micros;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.config.FieldRule;
import dev.varve.internal.config.Quantities;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.pipeline.source.Input;
import dev.varve.internal.pipeline.source.Operations;
import dev.varve.internal.state.ledger.InputStats;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.LoadRole;
import java.time.DateTimeException;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The fields that {@code columns} or {@code earlier_columns} gives a file without a header. */
public record DeclaredFields(List<String> names, TableSettings settings) {
  /** Those for a file that is from some time, in microseconds. */
  public static DeclaredFields at(long time, TableSettings settings) {
    return new DeclaredFields(settings.columns().namesAt(time), settings);
  }

  /** Those for a file that has been taken. */
  public static DeclaredFields of(LedgerEntry file, TableSettings settings) {
    return at(timeOf(file), settings);
  }

  /** The time that a file is from, once it has been taken. */
  public static long timeOf(LedgerEntry file) {
    Long written = writtenAt(file.load() == null ? null : file.part().role());
    if (written != null) {
      return written;
    }
    InputStats contents = file.contents();
    if (file.load() == null && !contents.dated()) {
      return file.origin().seen().modified();
    }
    return file.load() != null || contents.logged() == 0 ? contents.time() : contents.earliest();
  }

  /**
   * Those for a row, or for the file that begins with it. A row's own time goes first, since a file
   * can be named well after its changes were made. A load's name goes first, since its rows may
   * bear the times at which they last changed.
   */
  static DeclaredFields of(List<String> row, Input input, TableSettings settings) {
    Long written = writtenAt(input.load());
    if (written != null) {
      return at(written, settings);
    }
    if (!settings.columns().earlier().isEmpty()
        && (input.load() == null || input.named() == null)) {
      List<List<Field>> layouts = new ArrayList<>(settings.columns().earlier().values());
      layouts.add(settings.columns().declared());
      for (List<Field> layout : layouts) {
        Optional<DeclaredFields> own =
            new DeclaredFields(Field.names(layout), settings)
                .stampIn(row)
                .map(time -> at(time, settings))
                .filter(fields -> fields.names.equals(Field.names(layout)));
        if (own.isPresent()) {
          return own.get();
        }
      }
    }
    return at(requireNonNullElse(input.named(), input.origin().seen().modified()), settings);
  }

  private static @Nullable Long writtenAt(@Nullable LoadRole part) {
    return part == null ? null : part.writtenAt();
  }

  /** Those of a file with so many. It lacks the before-images first, then the last data columns. */
  public List<String> forWidth(int width) {
    List<String> newestFirst = new ArrayList<>(names);
    Collections.reverse(newestFirst);
    newestFirst.sort(comparing((String name) -> !isOldValue(name)).thenComparing(this::orders));
    List<String> absent = newestFirst.subList(0, Math.max(0, names.size() - Math.max(0, width)));
    return names.stream().filter(name -> !absent.contains(name)).toList();
  }

  public List<String> oldValues() {
    return names.stream().filter(this::isOldValue).toList();
  }

  /** Whether privacy settings leave out, hash or replace any of them. */
  boolean hasHidden() {
    FieldRule row = FieldRule.ofRow(settings.privacy(), settings.columns().renames());
    List<String> computed = List.copyOf(settings.privacy().compute().keySet());
    return names.stream()
        .anyMatch(
            name ->
                row.member(name).action() != FieldRule.Action.KEEP
                    || Names.contains(computed, name));
  }

  boolean hasOldValueOfEachColumn() {
    long columns = names.stream().filter(name -> !orders(name) && !isOldValue(name)).count();
    return oldValues().size() == columns - (listsOperation() ? 1 : 0);
  }

  /** Whether a field says when or in which order a change was made. */
  public boolean orders(String name) {
    return Names.contains(settings.capture().sequence(), name)
        || Names.same(name, requireNonNullElse(settings.capture().time(), ""));
  }

  private boolean isOldValue(String name) {
    return settings.capture().beforeImageOf(name, names).isPresent();
  }

  private Optional<Long> stampIn(List<String> row) {
    int place = Names.indexOf(names, requireNonNullElse(settings.capture().time(), ""));
    if (place < 0 || row.isEmpty()) {
      return Optional.empty();
    }
    boolean flagged =
        !listsOperation() && (row.get(0).isEmpty() || Operations.of(row.get(0)).isPresent());
    return row.stream().skip(place + (flagged ? 1 : 0)).findFirst().flatMap(this::instant);
  }

  boolean listsOperation() {
    String operation = settings.capture().operation();
    return operation == null
        ? names.get(0).equals(CsvLayout.FLAG)
        : Names.contains(names, operation);
  }

  private Optional<Long> instant(String text) {
    try {
      return Optional.of(
          Micros.of(Quantities.instant(text, settings.capture().zone(), LocalTime.MIDNIGHT)));
    } catch (DateTimeException | ArithmeticException notIso) {
      return Optional.empty();
    }
  }
}
