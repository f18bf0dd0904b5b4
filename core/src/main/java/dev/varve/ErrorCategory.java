package dev.varve;

/** Whose problem a failure is, and so what can mend it. */
public enum ErrorCategory {
  /** The settings, the input or the request are wrong. It fails again until they are changed. */
  USER,

  /**
   * Something that Varve relies on has failed: an outage, a full disk, a refusal by a service, or a
   * rival writer. It is worth a retry, or an operator's look.
   */
  EXTERNAL,

  /** A fault in Varve, or a damaged lake. */
  INTERNAL
}
