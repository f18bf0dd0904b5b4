package dev.varve.internal.base.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.hash.Hashing;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KeyedHashTest {
  @ParameterizedTest
  @ValueSource(ints = {1, 64, 65, 200})
  void equalsTheJdksForKeysAndTextsOfAnyLength(int keyLength) {
    String key = "k".repeat(keyLength);
    for (String text : List.of("", "Åsa", "x".repeat(55), "x".repeat(56), "x".repeat(1000))) {
      assertThat(new KeyedHash(key).of(text))
          .isEqualTo(Hashing.hmacSha256(key.getBytes(UTF_8)).hashString(text, UTF_8).toString());
    }
  }
}
