package dev.varve.internal.base.store;

import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/**
 * The rules for addressing S3 buckets, shared by Varve's own client and the table formats' clients.
 */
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
