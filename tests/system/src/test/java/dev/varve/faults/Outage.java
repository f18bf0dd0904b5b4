package dev.varve.faults;

/** A failure on purpose. Storage and catalog each report it as their own kind of exception. */
final class Outage extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final boolean connectionLost;

  Outage(Call call, boolean connectionLost) {
    super("Injected failure of " + call);
    this.connectionLost = connectionLost;
  }

  boolean isConnectionLost() {
    return connectionLost;
  }

  /** SQL's standard code for a connection failure, or else for an I/O error. */
  String sqlState() {
    return connectionLost ? "08006" : "58030";
  }
}
