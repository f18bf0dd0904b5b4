package dev.varve.internal.exec;

import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.store.FileHandle;
import dev.varve.internal.base.store.Location;
import dev.varve.internal.base.store.RemoteReads;
import dev.varve.internal.base.store.Store;
import dev.varve.internal.base.store.StoreAccess;
import dev.varve.internal.base.util.Scratch;
import dev.varve.internal.format.parquet.VectorFunction;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Serializes tasks and their results, to send them between the driver and the executors.
 *
 * <p>A working file that they refer to is put in the staging folder, under a name that no other
 * attempt has. So only the files of the attempt whose result is taken are ever read.
 */
public final class TaskSerializer implements AutoCloseable {
  /** The types that tasks can carry though they are not serializable: a stand-in is sent. */
  public static final List<Class<?>> REPLACED =
      List.of(FileHandle.class, Path.class, Charset.class, VectorFunction.class);

  /** How a working file gets to the staging folder. */
  enum FileTransfer {
    MOVE,
    /** The sender may need them again. */
    COPY
  }

  private record SentFile(String location, long bytes) implements Serializable {}

  private record SentPath(String path) implements Serializable {}

  private record SentCharset(String name) implements Serializable {}

  private record SentFunction(String name, VectorFunction.Decoder decoder)
      implements Serializable {}

  private final Scratch scratch;
  private final RemoteReads reads;
  private final Supplier<Session> sessions;
  private final Map<String, Store> stores = new ConcurrentHashMap<>();
  private final Map<Location, SentFile> copied = new ConcurrentHashMap<>();

  /** Working files are those in {@code scratch}. */
  TaskSerializer(Scratch scratch, RemoteReads reads, Supplier<Session> sessions) {
    this.scratch = scratch;
    this.reads = reads;
    this.sessions = sessions;
  }

  Store store(Location location) {
    return stores.computeIfAbsent(location.scheme(), scheme -> Store.of(location));
  }

  /**
   * Serializes a value. {@code store} writes a relation of the sender's session to working files.
   */
  byte[] pack(
      Object value, Location staging, FileTransfer transfer, Function<Relation, Rows> store) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out =
        new ObjectOutputStream(bytes) {
          {
            enableReplaceObject(true);
          }

          @Override
          protected Object replaceObject(Object part) throws IOException {
            if (part instanceof FileHandle file) {
              return send(file, staging, transfer);
            }
            return replace(
                part instanceof Rows.InSession rows ? store.apply(rows.relation()) : part);
          }
        }) {
      out.writeObject(value);
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot hand work over through " + staging, e);
    }
    return bytes.toByteArray();
  }

  Object unpack(byte[] bytes) {
    try (ObjectInputStream in =
        new ObjectInputStream(new ByteArrayInputStream(bytes)) {
          {
            enableResolveObject(true);
          }

          @Override
          protected Object resolveObject(Object part) {
            return resolve(part);
          }
        }) {
      return in.readObject();
    } catch (IOException | ClassNotFoundException e) {
      throw new IllegalStateException("The driver and the executors must run the same Varve", e);
    }
  }

  /** Forgets what was copied to a staging folder that has gone. */
  void forget(Location staging) {
    copied.keySet().removeIf(staging::contains);
  }

  @Override
  public void close() {
    stores.values().forEach(Store::close);
  }

  private SentFile send(FileHandle file, Location staging, FileTransfer transfer)
      throws IOException {
    if (file instanceof FileHandle.Remote remote) {
      return new SentFile(remote.location(), remote.bytes());
    }
    Path path = file.path();
    if (!path.startsWith(scratch.folder())) {
      return new SentFile(path.toString(), 0);
    }
    if (transfer == FileTransfer.MOVE) {
      return stage(path, staging);
    }
    Location source = staging.child(scratch.folder().relativize(path).toString());
    SentFile sent = copied.get(source);
    if (sent == null) {
      sent = stage(Files.copy(path, scratch.next("")), staging);
      copied.put(source, sent);
    }
    return sent;
  }

  private SentFile stage(Path file, Location staging) throws IOException {
    Location target = staging.child(UUID.randomUUID().toString());
    SentFile sent = new SentFile(target.text(), file.toFile().length());
    store(target).moveWorkingFile(file, target);
    return sent;
  }

  private static Object replace(Object part) {
    if (part instanceof Serializable) {
      return part;
    } else if (part instanceof Path path) {
      return new SentPath(path.toString());
    } else if (part instanceof Charset charset) {
      return new SentCharset(charset.name());
    } else if (part instanceof VectorFunction function) {
      return new SentFunction(function.name(), function.decoder());

    } else if (part instanceof Set<?> view) {
      return new LinkedHashSet<>(view);
    }
    return part instanceof Collection<?> view ? new ArrayList<>(view) : part;
  }

  private Object resolve(Object part) {
    if (part instanceof SentFile file) {
      Location place = Location.parse(file.location);
      return place.isLocal()
          ? new FileHandle.Local(place.path())
          : reads.remote(file.location, file.bytes, new StoreAccess(store(place), place));
    } else if (part instanceof SentPath path) {
      return Path.of(path.path);
    } else if (part instanceof SentCharset charset) {
      return Charset.forName(charset.name);
    } else if (part instanceof SentFunction sent) {
      VectorFunction function = new VectorFunction(sent.name, sessions, sent.decoder);
      function.register();
      return function;
    }
    return part;
  }
}
