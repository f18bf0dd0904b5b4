package dev.varve.internal.state.ledger;

import static dev.varve.internal.base.sql.Sql.literal;
import static dev.varve.internal.base.sql.Sql.number;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.varve.internal.base.sql.Sql;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What one ledger entry holds, or some of it. A part never reaches into a second entry.
 *
 * @param input the first {@code _input}; with {@code lastInput} it can pick batches of a summary
 * @param fromRow the first {@code _row}, or 0 for all
 * @param offsets null, or the only messages that belong to it
 * @param onlyRejects whether the rows that were logged are no part of it
 */
public record InputPart(
    @JsonProperty("input") long input,
    @JsonProperty("last_input") long lastInput,
    @JsonProperty("from_row") long fromRow,
    @JsonProperty("offsets") @Nullable Offsets offsets,
    @JsonProperty("only_rejects") boolean onlyRejects)
    implements Serializable {

  /** The messages of a Kafka partition from one offset to another, both included. */
  public record Offsets(
      @JsonProperty("topic") String topic,
      @JsonProperty("partition") int partition,
      @JsonProperty("first") long first,
      @JsonProperty("last") long last)
      implements Serializable {

    public boolean contains(Offsets other) {
      return overlaps(other) && first <= other.first && other.last <= last;
    }

    public boolean overlaps(Offsets other) {
      return topic.equals(other.topic)
          && partition == other.partition
          && first <= other.last
          && other.first <= last;
    }

    @Override
    public String toString() {
      return "%s:%d:%d-%d".formatted(topic, partition, first, last);
    }
  }

  /** SQL for the columns that say where a row came from. */
  public record Place(Sql input, Sql row, Sql topic, Sql partition, Sql offset) {}

  public static InputPart whole(LedgerEntry entry) {
    return new InputPart(entry.id(), entry.lastId(), 0, null, false);
  }

  /** A file's rows and rejects from one on. */
  public static InputPart tail(LedgerEntry entry, long fromRow) {
    return new InputPart(entry.id(), entry.lastId(), fromRow, null, false);
  }

  public InputPart rejects() {
    return new InputPart(input, lastInput, fromRow, offsets, true);
  }

  /** Whether it reaches over all of an entry, if only to take its rejects. */
  public boolean spans(LedgerEntry entry) {
    return input == entry.id() && lastInput == entry.lastId() && isUncut();
  }

  public boolean isWhole(LedgerEntry entry) {
    return spans(entry) && !onlyRejects;
  }

  /** Whether all of another part lies in this one. */
  public boolean includes(InputPart other) {
    return input <= other.input
        && other.lastInput <= lastInput
        && fromRow <= other.fromRow
        && (offsets == null || (other.offsets != null && offsets.contains(other.offsets)))
        && (!onlyRejects || other.onlyRejects);
  }

  /** The condition that a row lies in one of some parts. It is never NULL. */
  public static Sql contain(Collection<InputPart> parts, Place place) {
    List<Sql> conditions = new ArrayList<>();
    InputIds uncut = ids(parts.stream().filter(InputPart::isUncut).toList());
    if (!uncut.isEmpty()) {
      conditions.add(uncut.contains(place.input()));
    }
    List<InputPart> tails = parts.stream().filter(part -> part.fromRow > 0).toList();
    if (!tails.isEmpty()) {
      // A file that keeps growing leaves thousands of these, so they are joined and not compared.
      conditions.add(
          Sql.of(
              """
              EXISTS (FROM (SELECT unnest([%s]) AS cut_input, unnest([%s]) AS cut_row)
                      WHERE cut_input = %s AND cut_row <= %s)\
              """,
              Sql.list(tails, part -> number(part.input)),
              Sql.list(tails, part -> number(part.fromRow)),
              place.input(),
              place.row()));
    }
    parts.stream()
        .filter(part -> part.offsets != null)
        .collect(
            groupingBy(
                part -> requireNonNull(part.offsets), LinkedHashMap::new, Collectors.toList()))
        .forEach(
            (offsets, alike) ->
                conditions.add(
                    Sql.of(
                        "coalesce(%s AND %s = %s AND %s = %s AND %s BETWEEN %s AND %s, false)",
                        ids(alike).contains(place.input()),
                        place.topic(),
                        literal(offsets.topic()),
                        place.partition(),
                        number(offsets.partition()),
                        place.offset(),
                        number(offsets.first()),
                        number(offsets.last()))));
    return Sql.of("(%s)", Sql.any(conditions, condition -> condition));
  }

  public static InputIds ids(Collection<InputPart> parts) {
    return InputIds.joined(
        parts.stream().map(part -> new InputIds.Range(part.input, part.lastInput)));
  }

  /** Those of some entries in which one of the parts lies. */
  public static List<LedgerEntry> entriesOf(
      Collection<InputPart> parts, List<LedgerEntry> entries) {
    TreeSet<Long> inputs = new TreeSet<>(parts.stream().map(InputPart::input).toList());
    return entries.stream()
        .filter(entry -> !inputs.subSet(entry.id(), entry.lastId() + 1).isEmpty())
        .toList();
  }

  private boolean isUncut() {
    return fromRow == 0 && offsets == null;
  }
}
