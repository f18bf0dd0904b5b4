package dev.varve.internal.pipeline.source.events.values;

import static dev.varve.internal.base.sql.Sql.number;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.pipeline.source.PlainPage;
import dev.varve.internal.pipeline.source.events.json.ByteWords;
import dev.varve.internal.pipeline.source.events.json.MemberMap;
import dev.varve.internal.pipeline.source.events.json.PlainObject;
import dev.varve.internal.pipeline.source.events.json.PlainScalars;
import java.math.BigDecimal;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A row whose short numbers and ASCII texts are not objects, so that they can be counted and
 * spooled without becoming any. As a map it has the same {@link Values} as any other row.
 */
public final class PlainRow extends MemberMap<@Nullable Object> {
  /** A member's form is one of these, or else the scale of its number. */
  private static final byte OBJECT = -1;

  private static final byte TEXT = -2;

  /** A short number's type depends on its scale alone. */
  private static final Type[] TYPES_BY_SCALE =
      IntStream.range(0, PlainScalars.DIGITS_IN_A_LONG)
          .mapToObj(scale -> Values.typeOf(number(1, scale)))
          .toArray(Type[]::new);

  private final byte[] forms;

  /** A number's digits; or a text's start in the upper half, and its end in the lower. */
  private final long[] bits;

  private final byte[] texts;
  private final @Nullable Object[] objects;
  private long heapBytes = Values.CONTAINER_BYTES;
  private boolean hasContainers;
  private boolean hasUnavailable;

  /**
   * @param isUndeclared whether a column's values are taken as they are
   * @param reader makes the values that are objects
   * @param markers texts that are left to the reader
   */
  public PlainRow(
      PlainObject row,
      Predicate<String> isUndeclared,
      ByteWords.Expected[] markers,
      BiFunction<String, JsonNode, @Nullable Object> reader) {
    super(row.members().names());
    forms = new byte[size()];
    bits = new long[size()];
    objects = new Object[size()];
    byte[] json = row.bytes();
    int textBytes = 0;
    for (int i = 0; i < forms.length; i++) {
      int from = row.startOf(i);
      int to = row.endOf(i);
      String name = names().get(i);
      forms[i] = from < to && isUndeclared.test(name) ? formOf(json, from, to, markers) : OBJECT;
      if (forms[i] == TEXT) {
        int length = to - from - 2;
        bits[i] = ((long) textBytes << Integer.SIZE) | (textBytes + length);
        textBytes += length;
        heapBytes += Values.heapBytesOfText(length);
      } else if (forms[i] == OBJECT) {
        put(i, reader.apply(name, row.members().valueAt(i)));
      } else {
        bits[i] = PlainScalars.unscaled(json, from, to, forms[i]);
        heapBytes += Values.SCALAR_BYTES;
      }
    }
    // They are copied, since the bytes around them must not stay in memory.
    texts = new byte[textBytes];
    for (int i = 0; i < forms.length; i++) {
      if (forms[i] == TEXT) {
        System.arraycopy(json, row.startOf(i) + 1, texts, textStart(i), textLength(i));
      }
    }
  }

  @Override
  public @Nullable Object valueAt(int position) {
    return switch (forms[position]) {
      case OBJECT -> objects[position];
      case TEXT -> new String(texts, textStart(position), textLength(position), ISO_8859_1);
      default -> number(bits[position], forms[position]);
    };
  }

  @Override
  public boolean containsValue(@Nullable Object value) {
    return Values.UNAVAILABLE.equals(value) ? hasUnavailable : super.containsValue(value);
  }

  /** Null for a value that is an object already. */
  public @Nullable Type plainTypeAt(int position) {
    int form = forms[position];
    return form >= 0 ? TYPES_BY_SCALE[form] : form == TEXT ? Type.Scalar.STRING : null;
  }

  public boolean isText(int position) {
    return forms[position] == TEXT;
  }

  /** Negative for what is no short number. */
  public int scaleAt(int position) {
    return forms[position];
  }

  public long unscaledAt(int position) {
    return bits[position];
  }

  public void copyText(int position, PlainPage page, int row) {
    page.add(row, texts, textStart(position), textLength(position));
  }

  /** As much as any other row with its values, so that chunks end at the same events. */
  long heapBytes() {
    return heapBytes;
  }

  public boolean hasContainers() {
    return hasContainers;
  }

  /** Puts another value that is no container in a member's place. */
  public void replace(int position, @Nullable Object value) {
    forms[position] = OBJECT;
    objects[position] = value;
  }

  private void put(int position, @Nullable Object value) {
    objects[position] = value;
    heapBytes += Values.heapBytes(value);
    hasUnavailable |= Values.UNAVAILABLE.equals(value);
    hasContainers |=
        value != null && !(value instanceof Boolean) && Values.flatTypeOf(value) == null;
  }

  private int textStart(int position) {
    return (int) (bits[position] >>> Integer.SIZE);
  }

  private int textLength(int position) {
    return (int) bits[position] - textStart(position);
  }

  private static byte formOf(byte[] json, int from, int to, ByteWords.Expected[] markers) {
    if (json[from] != '"') {
      int scale = PlainScalars.shortScale(json, from, to);
      return scale == PlainScalars.DECLINED ? OBJECT : (byte) scale;
    }
    for (ByteWords.Expected marker : markers) {
      if (marker.length() == to - from - 2 && marker.isAt(json, from + 1)) {
        return OBJECT;
      }
    }
    return ByteWords.afterPlainText(json, from + 1) == to - 1 ? TEXT : OBJECT;
  }

  private static Object number(long unscaled, int scale) {
    return scale == 0 ? (Object) unscaled : BigDecimal.valueOf(unscaled, scale);
  }
}
