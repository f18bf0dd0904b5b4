package dev.varve.internal.pipeline.source.text;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/** Eight bytes of an array as one long, in which the first of them is the lowest. */
public final class EightBytes {
  /** The room that an array needs after a text that is read so. What it holds does not matter. */
  public static final int PADDING = Long.BYTES;

  /** Times a byte, it is eight of that byte. */
  public static final long ONES = 0x0101010101010101L;

  public static final long HIGH_BITS = 0x8080808080808080L;

  private static final VarHandle VIEW =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private EightBytes() {}

  /** All eight must lie within the array. */
  public static long at(byte[] bytes, int at) {
    return (long) VIEW.get(bytes, at);
  }

  /** A copy that has the {@link #PADDING}. */
  public static byte[] padded(byte[] bytes) {
    return Arrays.copyOf(bytes, bytes.length + PADDING);
  }

  /** How many bytes lie before the first that has a bit set; eight if none has. */
  public static int beforeFirstSet(long bytes) {
    return Long.numberOfTrailingZeros(bytes) >>> 3;
  }
}
