package dev.varve.spark;

import dev.varve.spark.bridge.Isolation;

/** The main class for spark-submit and EMR. It takes the arguments of {@code varve}. */
public final class Submit {
  private Submit() {}

  public static void main(String[] arguments) {
    int status = Isolation.callVarve("dev.varve.spark.entry.SubmitEntry", arguments);
    if (status != 0) {
      System.exit(status);
    }
  }
}
