package dev.varve.internal.pipeline.source.events.json;

import static dev.varve.internal.pipeline.source.events.json.PlainScalars.DECLINED;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.varve.internal.pipeline.source.events.MessageLimits;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Parses JSON objects as programs write them, each on one line, to the trees that {@link
 * ExactJson#MAPPER} would give. It is several times as fast, since it expects the names of the
 * object before, and makes a value only when that is asked for. It judges nothing: whatever is
 * unusual or wrong it declines, and leaves to Jackson.
 */
public final class PlainJson {
  private static final int DEEPEST = 100;
  private static final int LONGEST_NAME = 1000;
  private static final int SCHEMAS_KEPT = 32;

  /** A part of this length cannot pass any of the {@link MessageLimits}. */
  private static final int LONGEST_PART = 1 << 16;

  private static final ByteWords.Expected NO_LEAD = new ByteWords.Expected(new byte[0], 0, 0);

  /** A place in an object, after some names. The names that have followed it branch off. */
  private static final class Place {
    private final @Nullable Place before;
    private final String name;
    private final int members;
    private final Map<String, Place> branches = new HashMap<>(2);

    /** The bytes that last led here: a comma or brace, the name, its colon and any spaces. */
    private ByteWords.Expected lead = NO_LEAD;

    private @Nullable Place expected;
    private @Nullable Place inside;
    private @Nullable MemberNames names;

    /** At an object's start, how many members the last such object had. */
    private int lastSize = 4;

    Place(@Nullable Place before, String name) {
      this.before = before;
      this.name = name;
      this.members = before == null ? 0 : before.members + 1;
    }

    /** The start of the objects in this member's value. */
    Place inside() {
      if (inside == null) {
        inside = new Place(null, "");
      }
      return inside;
    }

    MemberNames names() {
      if (names == null) {
        String[] all = new String[members];
        for (Place place = this; place.before != null; place = place.before) {
          all[place.members - 1] = place.name;
        }
        names = new MemberNames(all);
      }
      return names;
    }
  }

  private final Place keys = new Place(null, "");
  private final Place values = new Place(null, "");
  private final List<PlainObject> schemas = new ArrayList<>();
  private byte[] bytes;
  private int at;

  /** For {@link #whole} parts. */
  public PlainJson() {
    this(new byte[0]);
  }

  /** A line end must follow whatever is parsed, so that no scan needs to look for the end. */
  public PlainJson(byte[] bytes) {
    this.bytes = bytes;
  }

  /**
   * The object that begins at a place; null if none does, or if it is not plain.
   *
   * @param first whether it is the first on its line, which tells the names to expect
   */
  public @Nullable JsonNode objectAt(int from, boolean first) {
    at = from;
    return bytes[at] == '{' ? object(first ? keys : values, 1) : null;
  }

  /**
   * A key or value that comes by itself; null if it is not one plain object. The parser leaves the
   * text that it had.
   */
  public @Nullable JsonNode whole(byte[] part, boolean isKey) {
    if (part.length > LONGEST_PART) {
      return null;
    }
    bytes = Arrays.copyOf(part, part.length + 1);
    bytes[part.length] = '\n';
    JsonNode object = objectAt(0, isKey);
    return at == part.length ? object : null;
  }

  /** The place after the last object. */
  public int end() {
    return at;
  }

  private @Nullable PlainObject object(Place start, int depth) {
    int from = at;
    int[] bounds = new int[2 * start.lastSize];
    @Nullable JsonNode[] containers = null;
    Place place = start;
    while (true) {
      place = afterExpectedScalars(place, bounds);
      Place next = place.expected;
      if (next != null && next.lead.isAt(bytes, at)) {
        at += next.lead.length();
      } else {
        int end = afterSpaces(place.members == 0 ? at + 1 : at);
        if (bytes[end] == '}') {
          at = end + 1;
          break;
        }
        next = place.members == 0 || bytes[end] == ',' ? unexpectedName(place) : null;
        if (next == null) {
          return null;
        }
      }
      int member = place.members;
      place = next;
      if (2 * member == bounds.length) {
        bounds = Arrays.copyOf(bounds, 2 * bounds.length + 2);
        containers = containers == null ? null : Arrays.copyOf(containers, bounds.length / 2);
      }
      at = afterSpaces(at);
      if (bytes[at] == '{' || bytes[at] == '[') {
        containers = containers == null ? new JsonNode[bounds.length / 2] : containers;
        containers[member] =
            depth == 1 && place.name.equals("schema") ? schema(place) : container(place, depth);
        if (containers[member] == null) {
          return null;
        }
      } else {
        bounds[2 * member] = at;
        at = PlainScalars.end(bytes, at);
        bounds[2 * member + 1] = at;
        if (at == DECLINED) {
          return null;
        }
      }
    }
    start.lastSize = place.members;
    MemberNames names = place.names();
    return names.hasRepeats() ? null : PlainObject.of(bytes, from, at, names, bounds, containers);
  }

  /** Nearly all members are such, and a loop of their own is much the faster for being small. */
  private Place afterExpectedScalars(Place first, int[] bounds) {
    byte[] text = bytes;
    int end = at;
    Place place = first;
    Place next;
    while ((next = place.expected) != null
        && 2 * place.members < bounds.length
        && next.lead.isAt(text, end)) {
      int value = end + next.lead.length();
      int valueEnd = PlainScalars.usualEnd(text, value);
      if (valueEnd == DECLINED) {
        break;
      }
      bounds[2 * place.members] = value;
      bounds[2 * place.members + 1] = valueEnd;
      end = valueEnd;
      place = next;
    }
    at = end;
    return place;
  }

  /** Each message repeats its schema, which is most of its bytes. */
  private @Nullable JsonNode schema(Place member) {
    for (PlainObject known : schemas) {
      if (known.recursAt(bytes, at)) {
        at += known.length();
        return known;
      }
    }
    JsonNode schema = container(member, 1);
    if (schema instanceof PlainObject object && schemas.size() < SCHEMAS_KEPT) {
      schemas.add(object);
    }
    return schema;
  }

  private @Nullable JsonNode container(Place member, int depth) {
    if (depth >= DEEPEST) {
      return null;
    }
    return bytes[at] == '{' ? object(member.inside(), depth + 1) : array(member, depth + 1);
  }

  private @Nullable JsonNode array(Place member, int depth) {
    ArrayNode array = ExactJson.MAPPER.createArrayNode();
    if (bytes[afterSpaces(at + 1)] == ']') {
      at = afterSpaces(at + 1) + 1;
      return array;
    }
    do {
      at = afterSpaces(at + 1);
      JsonNode element = bytes[at] == '{' || bytes[at] == '[' ? container(member, depth) : scalar();
      if (element == null) {
        return null;
      }
      array.add(element);
      at = afterSpaces(at);
    } while (bytes[at] == ',');
    return bytes[at++] == ']' ? array : null;
  }

  private @Nullable JsonNode scalar() {
    int from = at;
    at = PlainScalars.end(bytes, from);
    return at == DECLINED ? null : PlainScalars.node(bytes, from, at);
  }

  /** Reads from a comma or brace to the next colon, and expects the same from now on. */
  private @Nullable Place unexpectedName(Place place) {
    int quote = afterSpaces(afterSpaces(at) + 1);
    int end = bytes[quote] == '"' ? PlainScalars.end(bytes, quote) : DECLINED;
    if (end == DECLINED || end - quote > LONGEST_NAME || bytes[afterSpaces(end)] != ':') {
      return null;
    }
    String name = new String(bytes, quote + 1, end - quote - 2, UTF_8);
    if (name.indexOf('\\') >= 0) {
      return null;
    }
    Place next = place.branches.computeIfAbsent(name, known -> new Place(place, known.intern()));
    next.lead = new ByteWords.Expected(bytes, at, afterSpaces(afterSpaces(end) + 1));
    at += next.lead.length();
    place.expected = next;
    return next;
  }

  private int afterSpaces(int from) {
    int after = from;
    while (bytes[after] == ' ') {
      after++;
    }
    return after;
  }
}
