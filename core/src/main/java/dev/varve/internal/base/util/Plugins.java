package dev.varve.internal.base.util;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Finds table formats, sources and stores. The command line keeps those with heavy dependencies off
 * its class path, each in a folder of its name, so that only the runs which use them pay for them.
 */
public final class Plugins {
  private static final String FOLDER_PROPERTY = "varve.plugins";
  private static final Loader LOADER = new Loader();

  private Plugins() {}

  public static <T> Optional<T> find(Class<T> service, String name, Function<T, String> nameOf) {
    String plugins = System.getProperty(FOLDER_PROPERTY);
    if (plugins != null && name.matches("\\w+")) {
      LOADER.add(Path.of(plugins, Names.fold(name)));
    }
    return ServiceLoader.load(service, LOADER).stream()
        .map(ServiceLoader.Provider::get)
        .filter(found -> Names.same(nameOf.apply(found), name))
        .findFirst();
  }

  private static final class Loader extends URLClassLoader {
    static {
      registerAsParallelCapable();
    }

    Loader() {
      super(new URL[0], Plugins.class.getClassLoader());
    }

    void add(Path folder) {
      if (!Files.isDirectory(folder)) {
        return;
      }
      try (Stream<Path> jars = Files.list(folder)) {
        for (Path jar : jars.sorted().toList()) {
          addURL(jar.toUri().toURL());
        }
      } catch (IOException e) {
        throw new UncheckedIOException("Cannot list " + folder, e);
      }
      // Hadoop and Kafka Connect look for classes there. Threads that start later inherit it.
      Thread.currentThread().setContextClassLoader(this);
    }
  }
}
