package dev.varve.spark.bridge;

import java.io.IOException;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs Varve in a class loader of its own, so that its libraries and a Spark platform's cannot
 * clash. The self-contained jar carries them as jars within it, where no class path reaches, and
 * their loader sees only the JDK and Spark.
 *
 * <p>Renaming their packages would not do. Native code finds DuckDB, SQLite and Zstandard by name,
 * and Hudi writes class names into its tables.
 */
public final class Isolation {

  private static final ClassLoader PLATFORM = Isolation.class.getClassLoader();
  private static final List<String> SHARED =
      List.of("org.apache.spark.", "scala.", Isolation.class.getPackageName() + ".");

  private static @Nullable ClassLoader varve;

  private Isolation() {}

  /** Makes one of Varve's classes, which must be a function, and applies it. */
  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
  public static <A, R> R callVarve(String className, A argument) {
    ClassLoader loader = varve();
    return within(
        loader,
        () -> {
          try {
            Object function = loader.loadClass(className).getConstructor().newInstance();
            return ((Function<A, R>) function).apply(argument);
          } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("Varve's jar is damaged: " + e, e);
          }
        });
  }

  /**
   * Spark finds classes through the calling thread, and the threads that it starts inherit that.
   */
  public static <R> R callSpark(Supplier<R> call) {
    return within(PLATFORM, call);
  }

  private static <R> R within(ClassLoader loader, Supplier<R> call) {
    Thread thread = Thread.currentThread();
    ClassLoader before = thread.getContextClassLoader();
    thread.setContextClassLoader(loader);
    try {
      return call.get();
    } finally {
      thread.setContextClassLoader(before);
    }
  }

  private static synchronized ClassLoader varve() {
    if (varve == null) {
      // A program that uses Varve as a library has it on its own class path.
      varve = PLATFORM.getResource(Libraries.WITHIN) == null ? PLATFORM : unpacked();
    }
    return varve;
  }

  private static ClassLoader unpacked() {
    try {
      Path folder = Libraries.unpack();
      List<URL> jars = new ArrayList<>();
      try (Stream<Path> files = Files.list(folder)) {
        for (Path file : files.filter(path -> path.toString().endsWith(".jar")).sorted().toList()) {
          jars.add(file.toUri().toURL());
        }
      }
      Path duckDb = folder.resolve(Libraries.DUCKDB);
      return new Loader(jars.toArray(URL[]::new), Files.exists(duckDb) ? duckDb : null);
    } catch (IOException | URISyntaxException e) {
      throw new IllegalStateException(
          "Cannot unpack Varve into %s: %s. Make room there, or set java.io.tmpdir."
              .formatted(System.getProperty("java.io.tmpdir"), e),
          e);
    }
  }

  private static final class Loader extends URLClassLoader {
    static {
      registerAsParallelCapable();
    }

    private final @Nullable Path duckDb;

    Loader(URL[] libraries, @Nullable Path duckDb) {
      super("varve", libraries, getPlatformClassLoader());
      this.duckDb = duckDb;
    }

    /** DuckDB looks outside its jar only if the jar has no library. */
    @Override
    public @Nullable URL findResource(String name) {
      return duckDb != null && name.contains(Libraries.DUCKDB) ? null : super.findResource(name);
    }

    @Override
    protected @Nullable String findLibrary(String name) {
      return duckDb != null && name.equals("duckdb_java") ? duckDb.toString() : null;
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
      return SHARED.stream().anyMatch(name::startsWith)
          ? PLATFORM.loadClass(name)
          : super.loadClass(name, resolve);
    }
  }
}
