package dev.varve.internal.base.util;

import java.util.Optional;
import java.util.ServiceLoader;
import java.util.function.Function;

/** Finds a table format, a source or a store by its name, among the modules on the class path. */
public final class Plugins {
  private Plugins() {}

  public static <T> Optional<T> find(Class<T> service, String name, Function<T, String> nameOf) {
    return ServiceLoader.load(service, Plugins.class.getClassLoader()).stream()
        .map(ServiceLoader.Provider::get)
        .filter(found -> Names.same(nameOf.apply(found), name))
        .findFirst();
  }
}
