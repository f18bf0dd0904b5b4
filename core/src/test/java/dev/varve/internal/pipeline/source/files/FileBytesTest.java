package dev.varve.internal.pipeline.source.files;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.github.luben.zstd.ZstdOutputStream;
import dev.varve.internal.pipeline.source.files.packing.Packing;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.zip.GZIPOutputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorOutputStream;
import org.apache.commons.compress.compressors.snappy.FramedSnappyCompressorOutputStream;
import org.apache.commons.compress.compressors.snappy.SnappyCompressorOutputStream;
import org.apache.commons.io.function.IOFunction;
import org.apache.commons.lang3.ArrayUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class FileBytesTest {
  /** No packing's magic is longer. */
  private static final int MAGIC_BYTES = 10;

  @ParameterizedTest
  @EnumSource
  void unpacksFilesOfAnySize(Packing packing) throws IOException {
    for (int rows : List.of(1, 20, 30_000)) {
      assertThat(unpack(pack(packing, rows(rows)))).isEqualTo(rows(rows));
    }
  }

  @ParameterizedTest
  @EnumSource(
      names = {"ZIP", "RAW_SNAPPY"},
      mode = EnumSource.Mode.EXCLUDE)
  void readsOnThroughWhatWasAppended(Packing packing) throws IOException {
    byte[] joined = ArrayUtils.addAll(pack(packing, rows(3)), pack(packing, rows(5)));

    assertThat(unpack(joined)).isEqualTo(rows(3) + rows(5));
  }

  @ParameterizedTest
  @EnumSource(names = "RAW_SNAPPY", mode = EnumSource.Mode.EXCLUDE)
  void aCutFileNeverGivesSomeOfItsRows(Packing packing) throws IOException {
    byte[] whole =
        packing == Packing.ZIP ? zip("a.csv", rows(5), "b.csv", rows(5)) : pack(packing, rows(20));
    for (int length = MAGIC_BYTES; length < whole.length; length++) {
      try {
        assertThat(unpack(Arrays.copyOf(whole, length))).as("cut at %d", length).isEmpty();
      } catch (IOException e) {
        assertThat(e).hasMessageContaining(packing.label() + " stream is damaged or cut short");
      }
    }
  }

  @Test
  void limitsTheUnpackedSize() throws IOException {
    byte[] megabyte = pack(Packing.ZSTD, "0".repeat(1 << 20));
    ByteBuffer packed = ByteBuffer.allocate(300 * megabyte.length);
    while (packed.hasRemaining()) {
      packed.put(megabyte);
    }

    assertThatThrownBy(
            () ->
                FileBytes.unpacked(new ByteArrayInputStream(packed.array()))
                    .transferTo(OutputStream.nullOutputStream()))
        .hasMessageContaining("limit of 300 times its size");
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "ISO-8859-1", "UTF-16", "x-UTF-16LE-BOM", "UTF-16LE", "UTF-32"})
  void textIsNeverTakenForSnappy(String encoding) {
    for (String first : List.of("Op", "Änderung", "Übür", "épée", "1")) {
      for (int rows : List.of(0, 1, 2, 1000)) {
        byte[] text = (first + "," + rows(rows)).getBytes(Charset.forName(encoding));

        assertThat(Packing.of(Arrays.copyOf(text, Math.min(text.length, Packing.TOLD_BY_BYTES))))
            .isEmpty();
      }
    }
  }

  @Test
  void joinsTheDataFilesOfAnArchive() throws IOException {
    byte[] archive =
        zip(
            "README.md",
            "Hello",
            "d/",
            "",
            "d/a.csv",
            "id,v\n1,a",
            "__MACOSX/d/._a.csv",
            "\0",
            "d/b.csv",
            "\uFEFFid,v\n2,b\n");

    assertThat(unpack(archive)).isEqualTo("id,v\n1,a\nid,v\n2,b\n");
    assertThat(unpack(zip("a/1", "{\"a\":1}", "b/2", "{\"b\":2}")))
        .isEqualTo("{\"a\":1}\n{\"b\":2}");
  }

  @Test
  void refusesAnArchiveWhoseEntriesWouldBeMisreadTogether() throws IOException {
    for (byte[] archive :
        List.of(
            zip("a.csv", "id,v\n1,a\n", "b.csv", "v,id\nb,2\n"),
            zip("orders/a.csv", "I,1,a\n", "people/a.csv", "I,1,b\n"),
            zip("a.csv", "I,1,a\n", "b.json", "{\"id\":1}"),
            zip("a.parquet", "PAR1", "b.parquet", "PAR1"))) {
      assertThatThrownBy(() -> unpack(archive)).hasMessageContaining("cannot be read as one file");
    }
    assertThatThrownBy(() -> unpack(zip("[Content_Types].xml", "<a/>")))
        .hasMessageContaining("spreadsheet");
    assertThatThrownBy(() -> unpack(zip("a.log", "1"))).hasMessageContaining("without a data file");
  }

  @Test
  void noticesAnAlteredEntry() throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
      zip.setLevel(0);
      zip.putNextEntry(new ZipEntry("a.csv"));
      zip.write("id,total\n1,100\n".getBytes(UTF_8));
    }
    byte[] altered = bytes.toString(ISO_8859_1).replace("1,100", "1,900").getBytes(ISO_8859_1);

    assertThatThrownBy(() -> unpack(altered)).hasMessageContaining("damaged");
  }

  private static String rows(int count) {
    return new Random(count)
        .ints(count)
        .mapToObj(id -> id + ",né\n")
        .collect(joining("", "id,v\n", ""));
  }

  private static String unpack(byte[] file) throws IOException {
    FileRanges ranges =
        new FileRanges(
            file.length,
            (from, length) -> new ByteArrayInputStream(file, (int) from, (int) length));
    try (InputStream in = FileBytes.unpacked(ranges.fromStart())) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }

  private static byte[] pack(Packing packing, String text) throws IOException {
    byte[] plain = text.getBytes(UTF_8);
    return switch (packing) {
      case GZIP -> through(GZIPOutputStream::new, plain);
      case ZSTD -> through(ZstdOutputStream::new, plain);
      case BZIP2 -> through(BZip2CompressorOutputStream::new, plain);
      case ZIP -> zip("a.csv", text);
      case FRAMED_SNAPPY -> through(FramedSnappyCompressorOutputStream::new, plain);
      case RAW_SNAPPY -> through(out -> new SnappyCompressorOutputStream(out, plain.length), plain);
      case JAVA_SNAPPY ->
          blockAfter(HexFormat.of().parseHex("82534e41505059000000000100000001"), text);
      case HADOOP_SNAPPY ->
          blockAfter(ByteBuffer.allocate(Integer.BYTES).putInt(plain.length).array(), text);
    };
  }

  private static byte[] blockAfter(byte[] header, String text) throws IOException {
    byte[] block = pack(Packing.RAW_SNAPPY, text);
    return ByteBuffer.allocate(header.length + Integer.BYTES + block.length)
        .put(header)
        .putInt(block.length)
        .put(block)
        .array();
  }

  private static byte[] through(IOFunction<OutputStream, OutputStream> packer, byte[] plain)
      throws IOException {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (OutputStream out = packer.apply(packed)) {
      out.write(plain);
    }
    return packed.toByteArray();
  }

  private static byte[] zip(String... namesAndContents) throws IOException {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (ZipOutputStream zip = new ZipOutputStream(packed)) {
      for (int i = 0; i < namesAndContents.length; i += 2) {
        zip.putNextEntry(new ZipEntry(namesAndContents[i]));
        zip.write(namesAndContents[i + 1].getBytes(UTF_8));
      }
    }
    return packed.toByteArray();
  }
}
