package dev.varve.aws;

import static java.util.stream.Collectors.toSet;

import dev.varve.VarveException;
import dev.varve.internal.base.store.Location;
import dev.varve.internal.base.util.Words;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;
import software.amazon.awssdk.awscore.exception.AwsErrorDetails;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.EncodingType;
import software.amazon.awssdk.services.s3.model.ListObjectVersionsResponse;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;
import software.amazon.awssdk.services.s3.model.ObjectIdentifier;
import software.amazon.awssdk.services.s3.model.S3Error;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** What a versioned bucket keeps of the deleted and overwritten objects below one folder. */
final class OldVersions {
  /** The version of an object that was written while versioning was off or suspended. */
  private static final String NULL_VERSION = "null";

  private static final Pattern UNIQUE_NAME =
      Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}[^/]*$");

  /** S3 refuses a request from a clock that is further off than this. */
  private static final Duration CLOCK_SKEW = Duration.ofMinutes(15);

  private record Listing(List<ObjectIdentifier> noncurrent, List<ObjectIdentifier> markers) {}

  private final S3Client s3;
  private final Location folder;
  private final Instant horizon;

  OldVersions(S3Client s3, Location folder, Instant writtenBy) {
    this.s3 = s3;
    this.folder = folder;
    this.horizon = writtenBy.plus(CLOCK_SKEW);
  }

  /** Markers go last, and only where they hide nothing: an old version would come back to life. */
  void remove() {
    try {
      Listing before = list();
      delete(before.noncurrent());
      Listing after = before.noncurrent().isEmpty() ? before : list();
      Set<ObjectIdentifier> deleted = Set.copyOf(before.noncurrent());
      List<ObjectIdentifier> left = after.noncurrent().stream().filter(deleted::contains).toList();
      if (!left.isEmpty()) {
        throw notDeleted(left.size(), left.get(0).key(), "it is still listed");
      }
      Set<String> hiding = after.noncurrent().stream().map(ObjectIdentifier::key).collect(toSet());
      delete(after.markers().stream().filter(marker -> !hiding.contains(marker.key())).toList());
    } catch (SdkException e) {
      throw unknown(e);
    }
  }

  boolean exist() {
    try {
      return !list().noncurrent().isEmpty();
    } catch (SdkException e) {
      throw unknown(e);
    }
  }

  private VarveException unknown(SdkException failure) {
    return VarveException.external(
        "Old object versions may be left in %s/: %s. Looking for them takes s3:ListBucketVersions.",
        folder, S3Failures.of(folder, failure).getMessage());
  }

  private Listing list() {
    Listing listing = new Listing(new ArrayList<>(), new ArrayList<>());
    try {
      for (ListObjectVersionsResponse page :
          s3.listObjectVersionsPaginator(
              request ->
                  request
                      .bucket(folder.bucket())
                      .prefix(prefix())
                      .encodingType(EncodingType.URL))) {
        page.versions().stream()
            .filter(version -> !version.isLatest() && version.lastModified().isBefore(horizon))
            .forEach(version -> listing.noncurrent().add(id(version.key(), version.versionId())));
        page.deleteMarkers().stream()
            .filter(marker -> marker.lastModified().isBefore(horizon))
            .forEach(marker -> listing.markers().add(id(marker.key(), marker.versionId())));
      }
    } catch (S3Exception refusal) {
      if (hasEverBeenVersioned()) {
        throw VarveException.external(
            "Old object versions may be left in %s/: the bucket keeps them, and S3 refuses to list"
                + " them (%s). Allow s3:ListBucketVersions and s3:DeleteObjectVersion.",
            folder, reason(refusal));
      }
    }
    return listing;
  }

  /**
   * A role that may not ask can still tell: deleting an object makes a delete marker if versioning
   * is on or suspended, and only then.
   */
  private boolean hasEverBeenVersioned() {
    try {
      return s3.getBucketVersioning(request -> request.bucket(folder.bucket())).status() != null;
    } catch (S3Exception refusal) {
      String probe = prefix() + ".versioning-" + UUID.randomUUID();
      s3.putObject(request -> request.bucket(folder.bucket()).key(probe), RequestBody.empty());
      return Boolean.TRUE.equals(
          s3.deleteObject(request -> request.bucket(folder.bucket()).key(probe)).deleteMarker());
    }
  }

  private void delete(List<ObjectIdentifier> versions) {
    List<ObjectIdentifier> fixed = versions.stream().filter(id -> !canBeReplaced(id)).toList();
    List<S3Error> errors = new ArrayList<>();
    try {
      errors.addAll(S3Store.delete(s3, folder.bucket(), fixed));
      for (ObjectIdentifier version : versions) {
        if (canBeReplaced(version) && !hasCurrentNullVersion(version.key())) {
          errors.addAll(S3Store.delete(s3, folder.bucket(), List.of(version)));
        }
      }
    } catch (S3Exception refusal) {
      throw notDeleted(versions.size(), versions.get(0).key(), reason(refusal));
    }
    if (!errors.isEmpty()) {
      S3Error first = errors.get(0);
      throw notDeleted(errors.size(), first.key(), first.code() + ": " + first.message());
    }
  }

  /** While versioning is suspended, a new write of the same name takes over the null version. */
  private static boolean canBeReplaced(ObjectIdentifier version) {
    return NULL_VERSION.equals(version.versionId()) && !UNIQUE_NAME.matcher(version.key()).find();
  }

  private boolean hasCurrentNullVersion(String key) {
    try {
      String current =
          s3.headObject(request -> request.bucket(folder.bucket()).key(key)).versionId();
      return current == null || current.equals(NULL_VERSION);
    } catch (NoSuchKeyException e) {
      return false;
    }
  }

  private VarveException notDeleted(int count, String example, String reason) {
    return VarveException.external(
        "S3 did not delete %s in %s/, such as %s (%s). Allow s3:DeleteObjectVersion, or lift the"
            + " Object Lock. Under MFA delete, the bucket's owner must delete the noncurrent"
            + " versions and then the delete markers.",
        Words.count(count, "old object version"),
        folder,
        S3Store.at(folder, example).name(),
        reason);
  }

  private static String reason(S3Exception refusal) {
    AwsErrorDetails details = refusal.awsErrorDetails();
    return details.errorCode() == null
        ? "status " + refusal.statusCode()
        : details.errorCode() + ": " + details.errorMessage();
  }

  /** The slash keeps orders__history out of orders. */
  private String prefix() {
    return folder.key().isEmpty() ? "" : folder.key() + "/";
  }

  private static ObjectIdentifier id(String key, String version) {
    return ObjectIdentifier.builder().key(key).versionId(version).build();
  }
}
