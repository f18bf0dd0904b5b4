package dev.varve.internal.base.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.security.GeneralSecurityException;
import java.util.HexFormat;
import java.util.List;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KeyedHashTest {
  @ParameterizedTest
  @ValueSource(ints = {1, 64, 65, 200})
  void equalsTheJdksForKeysAndTextsOfAnyLength(int keyLength) throws GeneralSecurityException {
    String key = "k".repeat(keyLength);
    Mac jdks = Mac.getInstance("HmacSHA256");
    jdks.init(new SecretKeySpec(key.getBytes(UTF_8), "HmacSHA256"));
    for (String text : List.of("", "Åsa", "x".repeat(55), "x".repeat(56), "x".repeat(1000))) {
      assertThat(new KeyedHash(key).of(text))
          .isEqualTo(HexFormat.of().formatHex(jdks.doFinal(text.getBytes(UTF_8))));
    }
  }
}
