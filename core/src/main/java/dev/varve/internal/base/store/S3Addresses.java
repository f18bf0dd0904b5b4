package dev.varve.internal.base.store;

import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** How buckets are addressed, by Varve's own client and by a table format's. */
public final class S3Addresses {
  private S3Addresses() {}

  /** Stores other than AWS's seldom give each bucket a host name. */
  public static boolean byPath() {
    return Stream.of(
            System.getenv("AWS_ENDPOINT_URL"),
            System.getenv("AWS_ENDPOINT_URL_S3"),
            System.getProperty("aws.endpointUrl"),
            System.getProperty("aws.endpointUrlS3"))
        .anyMatch(StringUtils::isNotBlank);
  }
}
