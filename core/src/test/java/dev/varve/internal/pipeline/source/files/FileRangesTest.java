package dev.varve.internal.pipeline.source.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.internal.pipeline.source.files.messages.MessageFile;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

class FileRangesTest {
  @Test
  void aFooterThatCouldNotBeFetchedDoesNotPassForDamage() throws IOException {
    byte[] start = Arrays.copyOf(new byte[] {'P', 'A', 'R', '1', '\n'}, 1 << 20);
    FileRanges file =
        new FileRanges(
            start.length,
            (from, length) -> {
              if (from > 0) {
                throw new IOException("timed out");
              }
              return new ByteArrayInputStream(start);
            });

    assertThat(MessageFile.isOne("a.parquet", file)).isFalse();
    assertThatThrownBy(file::requireAllFetched).hasMessage("timed out");
  }
}
