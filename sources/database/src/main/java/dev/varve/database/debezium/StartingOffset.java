package dev.varve.database.debezium;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Future;
import org.apache.kafka.connect.runtime.WorkerConfig;
import org.apache.kafka.connect.storage.MemoryOffsetBackingStore;

/** Gives a connector the offset that the lake holds, whatever it calls its one partition. */
public final class StartingOffset extends MemoryOffsetBackingStore {
  static final String SETTING = "offset.storage.varve.start";

  private String start = "";

  @Override
  public void configure(WorkerConfig config) {
    start = String.valueOf(config.originals().get(SETTING));
  }

  @Override
  public Future<Map<ByteBuffer, ByteBuffer>> get(Collection<ByteBuffer> keys) {
    if (!start.isEmpty()) {
      keys.forEach(key -> data.putIfAbsent(key, ByteBuffer.wrap(start.getBytes(UTF_8))));
    }
    return super.get(keys);
  }

  @Override
  public Set<Map<String, Object>> connectorPartitions(String connector) {
    return Set.of();
  }
}
