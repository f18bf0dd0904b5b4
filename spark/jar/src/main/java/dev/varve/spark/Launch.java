package dev.varve.spark;

import dev.varve.spark.bridge.Isolation;

/** The main class for {@code ./varve}, with the command line's own defaults and exit codes. */
public final class Launch {
  private Launch() {}

  public static void main(String[] arguments) {
    int status = Isolation.callVarve("dev.varve.spark.entry.LaunchEntry", arguments);
    System.exit(status);
  }
}
