package dev.varve.internal.base.util;

import java.io.IOException;

/** The settings name a bucket that does not exist. */
public final class MissingBucket extends IOException {
  private static final long serialVersionUID = 1L;

  public MissingBucket(String bucket) {
    super("the bucket " + bucket + " does not exist");
  }
}
