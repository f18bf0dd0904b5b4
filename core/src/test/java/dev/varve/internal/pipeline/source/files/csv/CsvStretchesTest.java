package dev.varve.internal.pipeline.source.files.csv;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Wherever a file is cut, its records, lines and failures are those that FastCSV finds. */
class CsvStretchesTest {
  private static final List<String> FIELDS =
      List.of(
          "",
          " ",
          "7",
          "plain text",
          "é中😀",
          "5\" nail",
          "\"\"",
          "\"a,b\"",
          "\"say \"\"hi\"\"\"",
          "\"\"\"\"",
          "\"two\nlines\"",
          "\"two\r\nlines\"",
          "\"\n\"\"\n,\"",
          "\uFEFF",
          "\0");
  private static final List<String> DAMAGE =
      List.of("\"", "\r", "\"x", ",\"", "\"\r\"", "\n", "\r\r\n");

  @TempDir Path folder;

  @Test
  void linesCountThoseWithinValuesAndEmptyOnes() throws IOException {
    byte[] text = "\uFEFFa,\"b\r\n\"\"c\"\r\n\r\n,,\n5\" nail,\"\"".getBytes(UTF_8);

    assertThat(read(text, 4)).isEqualTo("{1=[a, <b\r\n\"c>], 5=[5\" nail, <>]}");
  }

  @Test
  void randomFilesReadAsFastCsvReadsThem() throws IOException {
    int failures = 0;
    for (int seed = 0; seed < 3000; seed++) {
      Random random = new Random(seed * 7919L);
      byte[] text = randomFile(random);
      String expected = read(text, 0);
      failures += expected.startsWith("{") ? 0 : 1;

      assertThat(read(text, 1 + random.nextInt(60))).as("seed %d", seed).isEqualTo(expected);
    }
    assertThat(failures).isBetween(300, 1500);
  }

  @Test
  void recordThatIsTooLongForAStretchIsStillRead() throws IOException {
    byte[] text = ("a\n" + "x".repeat(9 << 20) + "\nb\n").getBytes(UTF_8);

    assertThat(read(text, 1 << 16).replace("x", "")).isEqualTo("{1=[a], 2=[], 3=[b]}");
  }

  private static byte[] randomFile(Random random) throws IOException {
    StringBuilder text = new StringBuilder();
    for (int rows = random.nextInt(12); rows >= 0; rows--) {
      for (int fields = random.nextInt(5); fields >= 0; fields--) {
        text.append(FIELDS.get(random.nextInt(FIELDS.size()))).append(fields > 0 ? "," : "");
      }
      text.append(List.of("\n", "\r\n", "").get(random.nextInt(rows > 0 ? 2 : 3)));
    }
    byte[] bytes = text.toString().getBytes(UTF_8);
    int damage = random.nextInt(10);
    if (damage < 5) {
      return bytes;
    }
    // One kind of damage in a file, since FastCSV decodes ahead of what it has parsed.
    ByteArrayOutputStream damaged = new ByteArrayOutputStream();
    int at = text.offsetByCodePoints(0, random.nextInt(text.codePointCount(0, text.length()) + 1));
    damaged.write(text.substring(0, at).getBytes(UTF_8));
    if (damage == 5) {
      return damaged.toByteArray();
    }
    if (damage == 6) {
      damaged.reset();
      damaged.write(bytes);
      damaged.write(new byte[] {'\n', 'x', (byte) 0xe9});
      return damaged.toByteArray();
    }
    damaged.write((DAMAGE.get(random.nextInt(DAMAGE.size())) + text.substring(at)).getBytes(UTF_8));
    return damaged.toByteArray();
  }

  /** The records by line, with quoted fields in angle brackets; or else the failure. */
  private String read(byte[] text, int stretchBytes) throws IOException {
    Path file = Files.write(folder.resolve("a.csv"), text);
    CsvStretches stretches =
        new CsvStretches(new CsvFile(file, UTF_8, ',', false, false), stretchBytes, false);
    Map<Long, List<String>> records = new ConcurrentSkipListMap<>();
    CsvRow.Visitor collect =
        row ->
            records.put(
                    row.line(),
                    IntStream.range(0, row.width())
                        .mapToObj(i -> row.isQuoted(i) ? "<" + row.field(i) + ">" : row.field(i))
                        .toList())
                == null;
    IntStream.range(0, 2)
        .parallel()
        .forEach(thread -> stretches.read(new CsvStretches.Buffer(), collect));
    try {
      stretches.requireRead();
      return records.toString();
    } catch (IOException e) {
      return e.toString();
    }
  }
}
