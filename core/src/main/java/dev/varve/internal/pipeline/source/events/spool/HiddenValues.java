package dev.varve.internal.pipeline.source.events.spool;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.base.schema.Renames;
import dev.varve.internal.config.FieldRule;
import dev.varve.internal.config.FieldRule.Action;
import dev.varve.internal.config.PrivacySettings;
import dev.varve.internal.config.SourceColumns;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.pipeline.source.Patch;
import dev.varve.internal.pipeline.source.events.dialects.MongoChange;
import dev.varve.internal.pipeline.source.events.json.ByName;
import dev.varve.internal.pipeline.source.events.rows.Event;
import dev.varve.internal.pipeline.source.events.values.PlainRow;
import dev.varve.internal.pipeline.source.events.values.Values;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the values that the privacy settings hide from having a say in types and limits. One that
 * is left out goes now. One that will be hashed becomes its text now, which would otherwise depend
 * on the type that it shares with its batch. The settings themselves act later, on the slices.
 */
final class HiddenValues {
  /** Names that are data could fill the heap. */
  private static final int MOST_REMEMBERED = 20_000;

  /** A column, or a field within one. */
  private final class Place {
    private final String path;
    private final FieldRule rule;
    private final Action action;
    private final boolean looksWithin;
    private final Map<String, Place> members = new HashMap<>();

    Place(String path, FieldRule rule, boolean staysWhole) {
      this.path = path;
      this.rule = rule;
      this.action = staysWhole ? Action.KEEP : rule.action();
      this.looksWithin = !staysWhole && rule.mayAlterMembers();
      if (action == Action.DROP && leftOut.size() < MOST_REMEMBERED) {
        leftOut.add(path);
      }
    }

    Place member(String name) {
      return remembered(members, name, own -> new Place(path + "." + own, rule.member(own), false));
    }
  }

  private final TableSettings settings;
  private final SourceColumns source;
  private final boolean hidesAny;
  private final Map<String, Place> columns = new HashMap<>();
  private final ByName<Place> plainColumns = new ByName<>(this::column);
  private final Set<String> leftOut = new HashSet<>();
  private int places;

  HiddenValues(TableSettings settings, Renames renames) {
    PrivacySettings privacy = settings.privacy();
    this.settings = settings;
    this.source = new SourceColumns(settings, renames);
    this.hidesAny =
        !(privacy.include().isEmpty() && privacy.exclude().isEmpty() && privacy.hash().isEmpty());
  }

  /** The dotted paths of the fields that it has taken out. */
  Set<String> leftOut() {
    return Set.copyOf(leftOut);
  }

  Event takenFrom(Event event) {
    if (!hidesAny) {
      return event;
    }
    if (event.patchesDocument()) {
      return takenFromUpdate(event);
    }
    boolean typed = event.schema() != null;
    return new Event(
        event.op(),
        event.position(),
        row(event.row(), typed),
        event.schema(),
        event.keyNames(),
        event.oldKey().isEmpty() ? event.oldKey() : row(event.oldKey(), typed),
        event.patch(),
        event.document());
  }

  private Map<String, @Nullable Object> row(Map<String, @Nullable Object> row, boolean typed) {
    if (!(row instanceof PlainRow plain
        && !plain.hasContainers()
        && plain.names().differBeyondCase())) {
      return members(row, this::column, typed);
    }
    List<Place> all = plainColumns.getAll(plain.names());
    for (int i = 0; i < all.size(); i++) {
      if (all.get(i).action == Action.DROP) {
        plain.replace(i, null);
      } else if (all.get(i).action == Action.HASH && !plain.isText(i)) {
        plain.replace(i, textOf(plain.valueAt(i)));
      }
    }
    return plain;
  }

  /** A partial update holds each new value under the number of its step. */
  private Event takenFromUpdate(Event event) {
    Map<String, @Nullable Object> row = new LinkedHashMap<>();
    row.put(MongoChange.ID, value(event.row().get(MongoChange.ID), column(MongoChange.ID), false));
    List<Patch.Step> given = requireNonNull(event.patch());
    List<Patch.Step> kept = new ArrayList<>();
    for (int i = 0; i < given.size(); i++) {
      Place place = placeOf(given.get(i).path());
      if (place.action != Action.DROP) {
        if (given.get(i).action() == Patch.Action.SET) {
          row.put(
              String.valueOf(kept.size()), value(event.row().get(String.valueOf(i)), place, false));
        }
        kept.add(given.get(i));
      }
    }
    return new Event(
        event.op(), event.position(), row, null, event.keyNames(), event.oldKey(), kept, true);
  }

  /** The first place on a path whose rule holds for all below it. */
  private Place placeOf(List<String> path) {
    Place place = column(path.get(0));
    for (String segment : path.subList(1, path.size())) {
      if (place.looksWithin
          && place.action != Action.DROP
          && place.action != Action.HASH
          && !Patch.isIndex(segment)) {
        place = place.member(segment);
      }
    }
    return place;
  }

  private Map<String, @Nullable Object> members(
      Map<String, @Nullable Object> given, Function<String, Place> places, boolean typed) {
    Map<String, @Nullable Object> kept = new LinkedHashMap<>(given.size() * 2);
    given.forEach(
        (name, value) -> {
          Place place = places.apply(name);
          if (place.action != Action.DROP) {
            kept.put(name, value(value, place, typed));
          }
        });
    return kept;
  }

  private @Nullable Object value(@Nullable Object value, Place place, boolean typed) {
    if (place.action == Action.HASH) {
      return typed ? value : textOf(value);
    }
    if (place.looksWithin && value instanceof Map) {
      return members(Values.asMap(value), place::member, typed);
    }
    if (place.looksWithin && value instanceof List) {
      List<@Nullable Object> items = new ArrayList<>(Values.asList(value));
      items.replaceAll(item -> value(item, place, typed));
      return items;
    }
    return value;
  }

  /** A declared type decides by itself how a value is read. */
  private Place column(String name) {
    return remembered(
        columns,
        name,
        own -> {
          FieldRule rule = source.ruleOf(own);
          boolean declared = settings.columns().typeOf(own).isPresent();
          return new Place(
              own, rule, source.isReadWhole(own) || (declared && rule.action() != Action.DROP));
        });
  }

  private Place remembered(Map<String, Place> known, String name, Function<String, Place> maker) {
    Place place = known.get(name);
    if (place == null) {
      place = maker.apply(name);
      if (places < MOST_REMEMBERED) {
        places++;
        known.put(name, place);
      }
    }
    return place;
  }

  /** As {@link HashedText} has it. A double that takes an exponent is left to that. */
  private static @Nullable Object textOf(@Nullable Object value) {
    if (value instanceof Double number) {
      return number == 0 || (Math.abs(number) >= 1e-4 && Math.abs(number) < 1e16)
          ? textOf(BigDecimal.valueOf(number))
          : number;
    }
    if (value instanceof BigDecimal number) {
      return Values.text(number.stripTrailingZeros());
    }
    if (value == null || ValueKinds.isNothing(value)) {
      return value instanceof Map ? null : value;
    }
    return Values.text(withoutNullMembers(value));
  }

  private static Object withoutNullMembers(Object value) {
    if (value instanceof List) {
      List<@Nullable Object> items = new ArrayList<>(Values.asList(value));
      items.replaceAll(item -> item == null ? null : withoutNullMembers(item));
      return items;
    }
    if (!(value instanceof Map)) {
      return value;
    }
    Map<String, Object> members = new LinkedHashMap<>();
    Values.asMap(value)
        .forEach(
            (name, member) -> {
              if (member != null) {
                members.put(name, withoutNullMembers(member));
              }
            });
    return members;
  }
}
