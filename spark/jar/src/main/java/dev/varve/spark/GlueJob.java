package dev.varve.spark;

import dev.varve.spark.bridge.Isolation;

/** The main class for AWS Glue. It takes {@code --settings s3://…} and {@code --command}. */
public final class GlueJob {
  private GlueJob() {}

  public static void main(String[] arguments) {
    Isolation.callVarve("dev.varve.spark.entry.GlueEntry", arguments);
  }
}
