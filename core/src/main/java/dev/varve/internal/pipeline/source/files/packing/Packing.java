package dev.varve.internal.pipeline.source.files.packing;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.apache.commons.compress.compressors.snappy.FramedSnappyCompressorInputStream;
import org.apache.commons.compress.compressors.snappy.FramedSnappyDialect;
import org.apache.commons.compress.compressors.zstandard.ZstdCompressorInputStream;

/** The ways in which a file may be packed, each known by its first bytes. */
public enum Packing {
  GZIP("gzip", "1f8b"),
  /** The second is a skippable frame, with which parallel packers begin. */
  ZSTD("zstd", "28b52ffd", "502a4d18"),
  BZIP2("bzip2"),
  ZIP("ZIP", "504b0304", "504b0506"),
  FRAMED_SNAPPY("Snappy", "ff060000734e61507059"),
  JAVA_SNAPPY("Snappy", "82534e4150505900"),
  HADOOP_SNAPPY("Snappy"),
  RAW_SNAPPY("Snappy");

  /** So many of a file's first bytes tell its packing. */
  public static final int TOLD_BY_BYTES = 4096;

  private static final int BUFFER = 1 << 16;

  /** A level, and the magic of a block or of the end. */
  private static final Pattern BZIP2_START =
      Pattern.compile("425a683[1-9](314159265359|177245385090)");

  private static final int BZIP2_START_BYTES = 10;

  private final String label;

  @SuppressWarnings("ImmutableEnumChecker") // It is never changed.
  private final List<byte[]> magics;

  Packing(String label, String... magics) {
    this.label = label;
    this.magics = Stream.of(magics).map(HexFormat.of()::parseHex).toList();
  }

  /** Takes the first {@link #TOLD_BY_BYTES}, or all of a shorter file. */
  public static Optional<Packing> of(byte[] start) {
    return Stream.of(values()).filter(packing -> packing.begins(start)).findFirst();
  }

  public String label() {
    return label;
  }

  /** Reads on through whatever has been appended in the same packing. */
  public InputStream unpack(InputStream packed) throws IOException {
    InputStream in = this == GZIP ? packed : new BufferedInputStream(packed, BUFFER);
    return switch (this) {
      case GZIP -> new GZIPInputStream(in, BUFFER);
      case ZSTD -> new ZstdCompressorInputStream(in);
      case BZIP2 -> new BZip2CompressorInputStream(in, true);
      case ZIP -> new ZipEntries(in);
      case FRAMED_SNAPPY ->
          new FramedSnappyCompressorInputStream(
              in, SnappyBlocks.WINDOW, FramedSnappyDialect.STANDARD);
      case JAVA_SNAPPY, HADOOP_SNAPPY, RAW_SNAPPY -> new SnappyBlocks(in, this);
    };
  }

  private boolean begins(byte[] start) {
    return switch (this) {
      case BZIP2 ->
          BZIP2_START
              .matcher(
                  HexFormat.of().formatHex(start, 0, Math.min(start.length, BZIP2_START_BYTES)))
              .matches();
      case HADOOP_SNAPPY -> SnappyBlocks.isHadoop(start);
      case RAW_SNAPPY -> SnappyBlocks.isRaw(start);
      default ->
          magics.stream()
              .anyMatch(
                  magic ->
                      start.length >= magic.length
                          && Arrays.equals(start, 0, magic.length, magic, 0, magic.length));
    };
  }
}
