package dev.varve.aws;

import static java.util.Objects.requireNonNullElse;

import dev.varve.VarveException;
import dev.varve.internal.base.store.Location;
import dev.varve.internal.base.util.MissingBucket;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.s3.model.InvalidObjectStateException;
import software.amazon.awssdk.services.s3.model.NoSuchBucketException;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** Says what S3's refusals mean, once the SDK has given up retrying. */
final class S3Failures {
  static final int FORBIDDEN = 403;
  static final int CONFLICT = 409;
  static final int CONDITION_FAILED = 412;
  static final int PAST_THE_END = 416;

  private S3Failures() {}

  static int status(SdkException failure) {
    return failure instanceof S3Exception refusal ? refusal.statusCode() : 0;
  }

  static IOException of(Location location, SdkException failure) {
    if (failure instanceof NoSuchKeyException) {
      return new NoSuchFileException(location.text());
    }
    if (failure instanceof NoSuchBucketException) {
      return new MissingBucket(location.bucket());
    }
    if (failure instanceof InvalidObjectStateException archived) {
      return new IOException(
          "%s is archived (%s). Restore it, and keep lifecycle rules away from files that Varve has yet to read"
              .formatted(
                  location,
                  requireNonNullElse(archived.storageClassAsString(), "storage class unknown")));
    }
    if (status(failure) == FORBIDDEN) {
      return new IOException(
          "S3 refuses access to %s (%s). Check the credentials, and what their policy, the bucket's and its key's allow"
              .formatted(
                  location,
                  requireNonNullElse(
                      ((S3Exception) failure).awsErrorDetails().errorCode(), "403")));
    }
    return new IOException(location + ": " + VarveException.describe(failure));
  }
}
