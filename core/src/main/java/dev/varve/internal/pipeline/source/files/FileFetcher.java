package dev.varve.internal.pipeline.source.files;

import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.store.Location;
import dev.varve.internal.base.store.Store;
import dev.varve.internal.base.store.StoredFile;
import dev.varve.internal.state.ledger.Origin.Stamp;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Lets a task on another machine open a bucket's files. Its copies last as long as the session. */
final class FileFetcher implements AutoCloseable {
  /**
   * A bucket's handle in the form that is sent to a task, which must fetch the file to open it.
   *
   * @param failure why the task must not read it: see {@link Downloads#peek}
   */
  record RemoteHandle(
      String location, long bytes, long modified, String version, @Nullable String failure)
      implements FileLister.Handle {
    static RemoteHandle of(StoredFile file, Optional<IOException> failure) {
      return new RemoteHandle(
          file.location().text(),
          file.bytes(),
          file.modified(),
          file.version(),
          failure.map(FileProblems::describe).orElse(null));
    }

    @Override
    public Path open() {
      throw notFetched();
    }

    @Override
    public InputStream peek(long from, long length) {
      throw notFetched();
    }

    @Override
    public boolean isUnchanged(Stamp stamp) {
      throw notFetched();
    }

    @Override
    public OptionalLong modifiedBeside(String name) {
      throw notFetched();
    }

    private IllegalStateException notFetched() {
      return new IllegalStateException(location + " has not been fetched by this task");
    }
  }

  private final Session session;
  private @Nullable BucketLister bucket;

  FileFetcher(Session session) {
    this.session = session;
  }

  /**
   * Returns the file with a handle that this task can open. Its download starts, unless it is
   * shared: its tables read only their shares.
   */
  SourceFile fetch(SourceFile file) {
    if (!(file.handle() instanceof RemoteHandle remote)) {
      return file;
    }
    Location location = new Location(remote.location);
    if (bucket == null) {
      bucket = new BucketLister(Store.of(location), location, null, Duration.ZERO);
      bucket.downloads().beginRound(session.scratch(), Long.MAX_VALUE);
    }
    StoredFile stored = new StoredFile(location, remote.bytes, remote.modified, remote.version);
    if (remote.failure != null) {
      bucket.downloads().fail(stored, new IOException(remote.failure));
    }
    SourceFile fetched = file.at(new BucketLister.Stored(bucket, stored));
    fetched.prefetch();
    return fetched;
  }

  @Override
  public void close() {
    if (bucket != null) {
      bucket.close();
    }
  }
}
