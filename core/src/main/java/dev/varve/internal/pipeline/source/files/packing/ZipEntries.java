package dev.varve.internal.pipeline.source.files.packing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.varve.internal.pipeline.source.files.DataNames;
import dev.varve.internal.pipeline.source.files.packing.Unpacking.Refused;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.ZipException;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipArchiveInputStream;
import org.apache.commons.io.FilenameUtils;
import org.apache.commons.io.input.CloseShieldInputStream;
import org.apache.commons.io.input.TeeInputStream;
import org.apache.commons.lang3.Strings;
import org.jspecify.annotations.Nullable;

/**
 * The data files in a ZIP archive as one file, in their order there. They must be alike, so that
 * they mean together what each means alone.
 */
final class ZipEntries extends JoinedStreams {
  private static final Set<String> OFFICE_ENTRIES = Set.of("[Content_Types].xml", "mimetype");
  private static final Pattern OFFICE_FOLDERS = Pattern.compile("(_rels|docProps|xl)/.*");
  private static final String BYTE_ORDER_MARK = "\u00ef\u00bb\u00bf";
  private static final Pattern JSON = Pattern.compile("[\\s\\[]*+\\{|[^\\t\\n,]*+\\t\\{\"");

  /** A field that begins with a digit, as a key or a time does, and a column's name does not. */
  private static final Pattern VALUE = Pattern.compile("(^|[,;|\\t])[ \"]*\\d");

  private enum Kind {
    JSON,
    CSV,
    AVRO,
    /** Its bytes cannot be joined to another's. */
    ALONE
  }

  /** An entry, and its first bytes as one character each. */
  private record Start(String name, String bytes) {
    String text() {
      return Strings.CS.removeStart(bytes, BYTE_ORDER_MARK);
    }

    Kind kind() {
      if (bytes.startsWith("Obj\1")) {
        return Kind.AVRO;
      }
      if (bytes.startsWith("PAR1") || bytes.contains("\0")) {
        return Kind.ALONE;
      }
      return JSON.matcher(text()).lookingAt() ? Kind.JSON : Kind.CSV;
    }

    boolean mayBeFollowedBy(Start other) {
      return kind() == other.kind()
          && kind() != Kind.ALONE
          && (kind() != Kind.CSV
              || (FilenameUtils.getPath(name).equals(FilenameUtils.getPath(other.name))
                  && header().equals(other.header())));
    }

    /** The lines before the first with a value. If no line has one, the first. */
    private List<String> header() {
      List<String> lines = text().lines().toList();
      List<String> before = lines.stream().takeWhile(VALUE.asPredicate().negate()).toList();
      return before.size() < lines.size() ? before : lines.stream().limit(1).toList();
    }
  }

  /** Is shown the archive's bytes, and looks for the signature of the record that ends it. */
  private static final class EndRecordSearch extends OutputStream {
    private static final int SIGNATURE = 0x504b0506;

    private int lastFour;
    private boolean found;

    @Override
    public void write(int next) {
      lastFour = (lastFour << Byte.SIZE) | (next & 0xff);
      found |= lastFour == SIGNATURE;
    }

    @Override
    public void write(byte[] bytes, int from, int length) {
      for (int i = from; i < from + length; i++) {
        write(bytes[i]);
      }
    }
  }

  private final ZipArchiveInputStream archive;
  private final CRC32 checksum = new CRC32();
  private @Nullable ZipArchiveEntry entry;
  private @Nullable Start first;
  private boolean endsLine;
  private final EndRecordSearch endRecord = new EndRecordSearch();

  ZipEntries(InputStream in) {
    this.archive =
        new ZipArchiveInputStream(new TeeInputStream(in, endRecord, true), "UTF-8", true, true);
  }

  @Override
  public int read(byte[] bytes, int from, int length) throws IOException {
    int count = super.read(bytes, from, length);
    endsLine = count > 0 ? bytes[from + count - 1] == '\n' : endsLine;
    return count;
  }

  @Override
  protected @Nullable InputStream nextPart() throws IOException {
    for (String name = nextDataFile(); name != null; name = nextDataFile()) {
      InputStream contents = contents();
      byte[] bytes = contents.readNBytes(Packing.TOLD_BY_BYTES);
      if (Packing.of(bytes).isPresent()) {
        throw new Refused("its entry " + name + " is packed again. Unpack the archive");
      }
      if (bytes.length > 0) {
        String start = joined(new Start(name, new String(bytes, ISO_8859_1)));
        return new SequenceInputStream(
            new ByteArrayInputStream(start.getBytes(ISO_8859_1)), contents);
      }
    }
    return null;
  }

  @Override
  public void close() throws IOException {
    archive.close();
  }

  /** An entry's first bytes as they follow those of the entries before. */
  private String joined(Start start) throws Refused {
    if (first == null) {
      first = start;
      return start.bytes();
    }
    if (!first.mayBeFollowedBy(start)) {
      throw new Refused(
          "its entries %s and %s cannot be read as one file. Unpack it"
              .formatted(first.name(), start.name()));
    }
    return (endsLine || start.kind() == Kind.AVRO ? "" : "\n") + start.text();
  }

  private @Nullable String nextDataFile() throws IOException {
    boolean hadDataFile = entry != null;
    ZipArchiveEntry ended = entry;
    entry = archive.getNextEntry();
    // The library checks no sum, and may learn it only on its way to the next entry.
    if (ended != null && ended.getCrc() != checksum.getValue()) {
      throw new ZipException(ended.getName());
    }
    while (entry != null && !isData(entry)) {
      entry = archive.getNextEntry();
    }
    // It also takes a cut between entries for the end.
    if (entry == null && !endRecord.found) {
      throw new EOFException();
    }
    if (entry == null && !hadDataFile) {
      throw new Refused("it is a ZIP archive without a data file. Remove it");
    }
    return entry == null ? null : entry.getName();
  }

  private boolean isData(ZipArchiveEntry next) throws Refused {
    String name = next.getName();
    if (OFFICE_ENTRIES.contains(name) || OFFICE_FOLDERS.matcher(name).matches()) {
      throw new Refused("it is a spreadsheet or another office document. Save it as CSV");
    }
    if (next.isDirectory() || !DataNames.isPath(Strings.CS.removeStart(name, "./"))) {
      return false;
    }
    if (!archive.canReadEntryData(next)) {
      throw new Refused(
          "its entry " + name + " is encrypted, or packed in a rare way. Unpack the archive");
    }
    return true;
  }

  private InputStream contents() {
    checksum.reset();
    return new CheckedInputStream(CloseShieldInputStream.wrap(archive), checksum);
  }
}
