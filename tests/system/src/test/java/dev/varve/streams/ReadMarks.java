package dev.varve.streams;

import dev.varve.testing.Folders;
import java.nio.file.Path;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerInterceptor;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/** Shows what another process has read but not yet committed, by a file for each offset. */
public final class ReadMarks implements ConsumerInterceptor<byte[], byte[]> {
  private static final String FOLDER = "read.marks";
  private Path folder;

  static String properties(Path folder) {
    return "interceptor.classes: %s, %s: '%s'".formatted(ReadMarks.class.getName(), FOLDER, folder);
  }

  @Override
  public void configure(Map<String, ?> properties) {
    folder = Path.of(properties.get(FOLDER).toString());
  }

  @Override
  public ConsumerRecords<byte[], byte[]> onConsume(ConsumerRecords<byte[], byte[]> records) {
    records.forEach(record -> Folders.write(folder.resolve(String.valueOf(record.offset())), ""));
    return records;
  }

  @Override
  public void onCommit(Map<TopicPartition, OffsetAndMetadata> offsets) {}

  @Override
  public void close() {}
}
