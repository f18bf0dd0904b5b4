package dev.varve.faults;

import org.jspecify.annotations.Nullable;

/** Fails the nth call of one kind. */
final class Fault implements Interceptor {
  /** In a crash every later call fails too, so that nothing is retried or tidied up. */
  enum Mode {
    FAIL_BEFORE(false, false),
    FAIL_AFTER(true, false),
    CRASH_BEFORE(false, true),
    CRASH_AFTER(true, true),
    /** The client connects again and repeats the request, which then meets its own effect. */
    CONNECTION_LOST_AFTER(true, false);

    private final boolean takesEffect;
    private final boolean crashes;

    Mode(boolean takesEffect, boolean crashes) {
      this.takesEffect = takesEffect;
      this.crashes = crashes;
    }

    /** To fail after a read is the same as to fail before it. */
    boolean suits(Call.Kind kind) {
      if (this == CONNECTION_LOST_AFTER) {
        return kind == Call.Kind.WRITE_CATALOG;
      }
      return kind.hasEffect() || !takesEffect;
    }
  }

  /**
   * An error, because Iceberg would retry an exception for minutes, which a dead process cannot.
   */
  static final class Crash extends Error {
    private static final long serialVersionUID = 1;
  }

  private final Mode mode;
  private final Call.Kind kind;
  private int callsLeft;
  private @Nullable Call struck;

  Fault(Mode mode, Call.Kind kind, int nth) {
    this.mode = mode;
    this.kind = kind;
    this.callsLeft = nth;
  }

  /** The call that failed, if the run came that far. */
  synchronized @Nullable Call struck() {
    return struck;
  }

  @Override
  public synchronized void before(Call call) {
    if (struck != null && mode.crashes) {
      throw new Crash();
    }
    if (!mode.takesEffect) {
      count(call);
    }
  }

  @Override
  public synchronized void after(Call call) {
    if (mode.takesEffect) {
      count(call);
    }
  }

  private void count(Call call) {
    if (call.kind() == kind && --callsLeft == 0) {
      struck = call;
      throw new Outage(call, mode == Mode.CONNECTION_LOST_AFTER);
    }
  }
}
