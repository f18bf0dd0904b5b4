package dev.varve.aws;

import dev.varve.internal.base.store.Store;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.s3.S3Client;

/** Opens {@code s3://} locations. */
public final class S3Kind implements Store.Kind {
  @Override
  public String scheme() {
    return "s3";
  }

  @Override
  public Store open(@Nullable Object client) {
    return new S3Store(client instanceof S3Client given ? given : null);
  }
}
