package dev.varve.faults;

import dev.varve.internal.base.store.Location;
import dev.varve.testing.Format;
import dev.varve.testing.Pipeline;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/**
 * Routes one pipeline's storage and catalog calls past an interceptor, by settings alone. Iceberg
 * makes the file layer and the connection by name, so they find their tap here by its id. For a
 * {@link TappedFormat}, that is the lake's folder.
 */
final class Tap {
  static final String ID_PROPERTY = "tap-id";

  private static final Map<String, Tap> TAPS = new ConcurrentHashMap<>();
  private static final Interceptor NONE = call -> {};

  private volatile Interceptor interceptor = NONE;

  private Tap() {}

  static Tap on(Pipeline pipeline) {
    if (pipeline.format() != Format.ICEBERG) {
      return TAPS.computeIfAbsent(Location.of(pipeline.lakeFolder()).text(), unused -> new Tap());
    }
    String id = UUID.randomUUID().toString();
    String uri = TappedDriver.uri(id, pipeline.lakeFolder().resolve("catalog.db"));
    pipeline.catalog(Map.of("io-impl", TappedFileIO.class.getName(), ID_PROPERTY, id, "uri", uri));
    return TAPS.computeIfAbsent(id, unused -> new Tap());
  }

  static Tap withId(String id) {
    return TAPS.get(id);
  }

  <T> T during(Interceptor temporary, Supplier<T> work) {
    interceptor = temporary;
    try {
      return work.get();
    } finally {
      interceptor = NONE;
    }
  }

  /** The work behind a call. */
  interface Effect<T, E extends Throwable> {
    T apply() throws E;
  }

  <T, E extends Throwable> T pass(Call call, Effect<T, E> effect) throws E {
    interceptor.before(call);
    T result = effect.apply();
    interceptor.after(call);
    return result;
  }
}
