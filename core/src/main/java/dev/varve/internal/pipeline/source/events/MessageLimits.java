package dev.varve.internal.pipeline.source.events;

import java.io.IOException;
import java.util.Locale;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.IntUnaryOperator;

/**
 * How large a message may be. It is held several times over while it is decoded, so the limits
 * follow the heap. Small values take far more room than their text, and have a limit of their own.
 */
public final class MessageLimits {
  /**
   * The heap's size as it was set. Java reports it without a thirtieth that the collector keeps.
   */
  public static final long HEAP =
      Math.max(64, ((Runtime.getRuntime().maxMemory() >> 20) * 30 / 29 + 2) / 16 * 16) << 20;

  /** The longest message, however much memory there is. */
  public static final int MOST_BYTES = 64 << 20;

  public static final int BYTES = (int) Math.min(MOST_BYTES, ((HEAP >> 20) / 16) << 20);

  public static final int LEVELS = 200;

  /** Reading a number takes time by the square of its digits. PostgreSQL's have at most 147,455. */
  static final int DIGITS = 150_000;

  /** What an object or array, and a member's name, count for among the values. */
  public static final int CONTAINER = 3;

  public static final int NAME = 2;
  static final long VALUES = (HEAP >> 20) * 1_000_000 / 256;

  /** A message with more bytes is decoded only while {@link #ONE_LARGE_MESSAGE} is held. */
  public static final int LARGE_BYTES = 1 << 19;

  /** Tables are read side by side, but the heap has room for only one message near the limits. */
  public static final Lock ONE_LARGE_MESSAGE = new ReentrantLock();

  /** A message is past a limit. A file then stays pending; in a stream, it is a reject. */
  public static final class Exceeded extends BadMessage {
    private static final long serialVersionUID = 1L;

    private Exceeded(String limit, boolean grows) {
      super("it passes the limit of %s%s", limit, grows ? ", which a larger --memory raises" : "");
    }

    /** The problem of a file that has the message at a line. */
    public IOException at(long line) {
      return new IOException("the message at line " + line + reason().substring("it".length()));
    }
  }

  private MessageLimits() {}

  public static Exceeded tooLong() {
    return new Exceeded((BYTES >> 20) + " MB", BYTES < MOST_BYTES);
  }

  public static void requireBytes(long bytes) {
    if (bytes > BYTES) {
      throw tooLong();
    }
  }

  public static void requireDigits(long digits) {
    if (digits > DIGITS) {
      throw new BadMessage("it has a number of more than %d digits", DIGITS);
    }
  }

  public static void requireValues(long values) {
    if (values > VALUES) {
      throw new Exceeded(String.format(Locale.ROOT, "%,d values", VALUES), true);
    }
  }

  /** Checks JSON of some length, given by its characters or bytes, before it is parsed. */
  public static void requireJson(int length, IntUnaryOperator charAt) {
    requireBytes(length);
    if ((long) length * CONTAINER <= VALUES) {
      return;
    }
    long values = 0;
    boolean inString = false;
    boolean escaped = false;
    for (int i = 0; i < length; i++) {
      int next = charAt.applyAsInt(i);
      if (inString) {
        inString = escaped || next != '"';
        escaped = !escaped && next == '\\';
      } else {
        inString = next == '"';
        values += next == ',' ? 1 : next == ':' ? NAME : next == '{' || next == '[' ? CONTAINER : 0;
      }
    }
    requireValues(values);
  }
}
