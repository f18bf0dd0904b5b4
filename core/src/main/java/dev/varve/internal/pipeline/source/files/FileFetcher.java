package dev.varve.internal.pipeline.source.files;

import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.store.Location;
import dev.varve.internal.base.store.Store;
import dev.varve.internal.base.store.StoredFile;
import dev.varve.internal.state.ledger.Origin.Stamp;
import java.io.InputStream;
import java.io.Serializable;
import java.nio.file.Path;
import java.time.Duration;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Lets a task on another machine open a bucket's files. Its copies last as long as the session. */
final class FileFetcher implements AutoCloseable {
  /** What a bucket's handle becomes on its way to a task. */
  record Away(String location, long bytes, long modified, String version)
      implements FileLister.Handle, Serializable {
    static Away of(StoredFile file) {
      return new Away(file.location().text(), file.bytes(), file.modified(), file.version());
    }

    @Override
    public Path open() {
      throw notBrought();
    }

    @Override
    public InputStream peek() {
      throw notBrought();
    }

    @Override
    public boolean isUnchanged(Stamp stamp) {
      throw notBrought();
    }

    @Override
    public OptionalLong modifiedBeside(String name) {
      throw notBrought();
    }

    private IllegalStateException notBrought() {
      return new IllegalStateException(location + " has not been brought to this task");
    }
  }

  private final Session session;
  private @Nullable BucketLister bucket;

  FileFetcher(Session session) {
    this.session = session;
  }

  /** Starts to fetch it, unless it is shared: its tables read only their shares. */
  SourceFile bring(SourceFile file) {
    if (!(file.handle() instanceof Away away)) {
      return file;
    }
    Location location = new Location(away.location);
    if (bucket == null) {
      bucket = new BucketLister(Store.of(location), location, null, Duration.ZERO);
      bucket.downloads().beginRound(session.scratch(), Long.MAX_VALUE);
    }
    SourceFile brought =
        file.at(
            new BucketLister.Stored(
                bucket, new StoredFile(location, away.bytes, away.modified, away.version)));
    brought.expect();
    return brought;
  }

  @Override
  public void close() {
    if (bucket != null) {
      bucket.close();
    }
  }
}
