package dev.varve.aws;

import static java.util.stream.Collectors.groupingBy;

import dev.varve.internal.base.store.FileChanged;
import dev.varve.internal.base.store.Location;
import dev.varve.internal.base.store.S3Addresses;
import dev.varve.internal.base.store.Store;
import dev.varve.internal.base.store.StoreEvents;
import dev.varve.internal.base.store.StoredFile;
import dev.varve.internal.base.util.Micros;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.core.sync.ResponseTransformer;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.EncodingType;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;
import software.amazon.awssdk.services.s3.model.ObjectIdentifier;
import software.amazon.awssdk.services.s3.model.S3Error;
import software.amazon.awssdk.services.s3.model.S3Object;

/** S3, or a store that speaks its protocol. A file's version is its ETag. */
final class S3Store implements Store {
  private static final int KEYS_PER_DELETE = 1000;

  /** S3 refuses a conditional write while another of the same key is under way. */
  private static final int CONFLICT_TRIES = 10;

  private final boolean ownsClient;
  private @Nullable S3Client client;

  /** A client that is given stays open. */
  S3Store(@Nullable S3Client client) {
    this.client = client;
    this.ownsClient = client == null;
  }

  @Override
  public void list(Location folder, Consumer<StoredFile> each) throws IOException {
    pages(folder, null, page -> files(folder, page).forEach(each));
  }

  @Override
  public Children children(Location folder) throws IOException {
    Children children = new Children(new ArrayList<>(), new ArrayList<>());
    pages(
        folder,
        "/",
        page -> {
          children.files().addAll(files(folder, page));
          page.commonPrefixes()
              .forEach(
                  below -> children.folders().add(at(folder, StringUtils.chop(below.prefix()))));
        });
    return children;
  }

  @Override
  public Optional<StoredFile> find(Location file) throws IOException {
    try {
      HeadObjectResponse head =
          s3().headObject(request -> request.bucket(file.bucket()).key(file.key()));
      return Optional.of(describe(file, head.contentLength(), head.lastModified(), head.eTag()));
    } catch (NoSuchKeyException e) {
      return Optional.empty();
    } catch (SdkException e) {
      // A role that may list only some prefixes is told "forbidden" of a key that is not there.
      if (S3Failures.status(e) == S3Failures.FORBIDDEN && !isListed(file)) {
        return Optional.empty();
      }
      throw S3Failures.of(file, e);
    }
  }

  /** The bytes are held in memory, so that the SDK can retry a response that breaks off. */
  @Override
  public InputStream read(Location file, long from, long length) throws IOException {
    if (length == 0) {
      return InputStream.nullInputStream();
    }
    boolean toEnd = length > Long.MAX_VALUE / 2;
    String range =
        toEnd && from == 0 ? null : "bytes=" + from + "-" + (toEnd ? "" : from + length - 1);
    try {
      return s3().getObjectAsBytes(
              request -> request.bucket(file.bucket()).key(file.key()).range(range))
          .asInputStream();
    } catch (SdkException e) {
      if (S3Failures.status(e) == S3Failures.PAST_THE_END) {
        return InputStream.nullInputStream();
      }
      throw S3Failures.of(file, e);
    }
  }

  @Override
  public void download(StoredFile file, Path target) throws IOException {
    Location from = file.location();
    Files.deleteIfExists(target);
    try {
      s3().getObject(
              request ->
                  request.bucket(from.bucket()).key(from.key()).ifMatch('"' + file.version() + '"'),
              ResponseTransformer.toFile(target));
    } catch (SdkException e) {
      throw S3Failures.status(e) == S3Failures.CONDITION_FAILED
          ? new FileChanged(from)
          : S3Failures.of(from, e);
    }
  }

  /** One request carries up to 5 GB, which is far above the size that tables' files aim for. */
  @Override
  public void move(Path file, Location target) throws IOException {
    put(target, RequestBody.fromFile(file));
    Files.delete(file);
  }

  /** S3 does the copying, up to the same 5 GB. */
  @Override
  public void copy(Location file, Location target) throws IOException {
    try {
      s3().copyObject(
              request ->
                  request
                      .sourceBucket(file.bucket())
                      .sourceKey(file.key())
                      .destinationBucket(target.bucket())
                      .destinationKey(target.key()));
    } catch (SdkException e) {
      throw S3Failures.of(target, e);
    }
  }

  @Override
  public void write(Location file, byte[] contents) throws IOException {
    put(file, RequestBody.fromBytes(contents));
  }

  @Override
  public boolean create(Location file, byte[] contents) throws IOException {
    for (int tries = 1; ; tries++) {
      try {
        s3().putObject(
                request -> request.bucket(file.bucket()).key(file.key()).ifNoneMatch("*"),
                RequestBody.fromBytes(contents));
        return true;
      } catch (SdkException e) {
        if (S3Failures.status(e) == S3Failures.CONDITION_FAILED) {
          return false;
        }
        if (S3Failures.status(e) != S3Failures.CONFLICT || tries == CONFLICT_TRIES) {
          throw S3Failures.of(file, e);
        }
      }
    }
  }

  @Override
  public void delete(Collection<Location> files) throws IOException {
    for (List<Location> bucket : files.stream().collect(groupingBy(Location::bucket)).values()) {
      Location first = bucket.get(0);
      List<ObjectIdentifier> keys =
          bucket.stream().map(file -> ObjectIdentifier.builder().key(file.key()).build()).toList();
      try {
        List<S3Error> errors = delete(s3(), first.bucket(), keys);
        if (!errors.isEmpty()) {
          S3Error error = errors.get(0);
          throw new IOException("Cannot delete " + at(first, error.key()) + ": " + error.message());
        }
      } catch (SdkException e) {
        throw S3Failures.of(first, e);
      }
    }
  }

  /** Returns the keys that failed, despite which a request succeeds. */
  static List<S3Error> delete(S3Client s3, String bucket, List<ObjectIdentifier> keys) {
    List<S3Error> errors = new ArrayList<>();
    for (int from = 0; from < keys.size(); from += KEYS_PER_DELETE) {
      List<ObjectIdentifier> some =
          keys.subList(from, Math.min(keys.size(), from + KEYS_PER_DELETE));
      errors.addAll(
          s3.deleteObjects(
                  request -> request.bucket(bucket).delete(what -> what.objects(some).quiet(true)))
              .errors());
    }
    return errors;
  }

  @Override
  public boolean hasOldVersions(Location folder, Instant writtenBy) {
    return new OldVersions(s3(), folder, writtenBy).exist();
  }

  @Override
  public void removeOldVersions(Location folder, Instant writtenBy) {
    new OldVersions(s3(), folder, writtenBy).remove();
  }

  @Override
  public StoreEvents arrivals(String queue) {
    return new SqsEvents(queue);
  }

  @Override
  public synchronized void close() {
    if (ownsClient && client != null) {
      client.close();
    }
  }

  /** A lake whose catalog hands out credentials needs no client, and may have no region for one. */
  private synchronized S3Client s3() {
    if (client == null) {
      boolean byPath = S3Addresses.byPath();
      client =
          Clients.build(
              S3Client.builder().forcePathStyle(byPath).crossRegionAccessEnabled(!byPath));
    }
    return client;
  }

  private boolean isListed(Location file) throws IOException {
    try {
      return s3()
          .listObjectsV2(
              request ->
                  request
                      .bucket(file.bucket())
                      .prefix(file.key())
                      .maxKeys(1)
                      .encodingType(EncodingType.URL))
          .contents()
          .stream()
          .anyMatch(object -> object.key().equals(file.key()));
    } catch (SdkException e) {
      throw S3Failures.of(file, e);
    }
  }

  private void put(Location file, RequestBody body) throws IOException {
    try {
      s3().putObject(request -> request.bucket(file.bucket()).key(file.key()), body);
    } catch (SdkException e) {
      throw S3Failures.of(file, e);
    }
  }

  private void pages(
      Location folder, @Nullable String delimiter, Consumer<ListObjectsV2Response> each)
      throws IOException {
    try {
      s3().listObjectsV2Paginator(
              request ->
                  request
                      .bucket(folder.bucket())
                      .prefix(folder.key().isEmpty() ? null : folder.key() + "/")
                      .delimiter(delimiter)
                      // Keys may hold characters that XML cannot. The SDK decodes them.
                      .encodingType(EncodingType.URL))
          .forEach(each);
    } catch (SdkException e) {
      throw S3Failures.of(folder, e);
    }
  }

  /** Consoles make an empty object for each folder. */
  private static List<StoredFile> files(Location folder, ListObjectsV2Response page) {
    List<StoredFile> files = new ArrayList<>();
    for (S3Object object : page.contents()) {
      if (!object.key().endsWith("/")) {
        files.add(
            describe(
                at(folder, object.key()), object.size(), object.lastModified(), object.eTag()));
      }
    }
    return files;
  }

  /** A listing may give milliseconds where a HEAD gives only seconds, and both must agree. */
  private static StoredFile describe(Location file, long bytes, Instant modified, String eTag) {
    return new StoredFile(
        file,
        bytes,
        Micros.of(modified.truncatedTo(ChronoUnit.SECONDS)),
        StringUtils.strip(eTag, "\""));
  }

  static Location at(Location inBucket, String key) {
    return new Location("s3://" + inBucket.bucket() + "/" + key);
  }
}
