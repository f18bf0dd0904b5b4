package dev.varve.spark.bridge;

import java.io.IOException;
import java.io.InputStream;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import org.jspecify.annotations.Nullable;

/**
 * Keeps Varve's libraries and a platform's apart. The self-contained jar carries them as jars
 * within it, where no class path reaches, and they get a class loader that sees only Spark.
 *
 * <p>Renaming their packages would not do. Native code finds DuckDB, SQLite and Zstandard by name,
 * and Hudi writes class names into its tables.
 */
public final class Isolation {
  private static final String LIBRARIES = "META-INF/varve/lib/";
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
      varve = PLATFORM.getResource(LIBRARIES) == null ? PLATFORM : new Loader(unpack());
    }
    return varve;
  }

  private static URL[] unpack() {
    URL source = Isolation.class.getProtectionDomain().getCodeSource().getLocation();
    try (JarFile jar = new JarFile(Path.of(source.toURI()).toFile(), false)) {
      Path folder = Files.createTempDirectory("varve-lib-");
      folder.toFile().deleteOnExit();
      List<URL> libraries = new ArrayList<>();
      for (JarEntry entry : Collections.list(jar.entries())) {
        if (entry.getName().startsWith(LIBRARIES) && !entry.isDirectory()) {
          Path file = folder.resolve(Path.of(entry.getName()).getFileName());
          file.toFile().deleteOnExit();
          try (InputStream in = jar.getInputStream(entry)) {
            Files.copy(in, file);
          }
          libraries.add(file.toUri().toURL());
        }
      }
      return libraries.toArray(URL[]::new);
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

    Loader(URL[] libraries) {
      super("varve", libraries, getPlatformClassLoader());
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
      return SHARED.stream().anyMatch(name::startsWith)
          ? PLATFORM.loadClass(name)
          : super.loadClass(name, resolve);
    }
  }
}
