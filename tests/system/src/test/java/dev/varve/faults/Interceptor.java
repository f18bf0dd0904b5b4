package dev.varve.faults;

/** Sees every call of a run, on any of its threads, and fails it by throwing an {@link Outage}. */
interface Interceptor {
  void before(Call call);

  /** Failing here leaves the caller unsure whether the call took effect. */
  default void after(Call call) {}
}
