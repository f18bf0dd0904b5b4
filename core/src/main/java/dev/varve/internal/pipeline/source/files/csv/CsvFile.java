package dev.varve.internal.pipeline.source.files.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import dev.varve.internal.pipeline.source.files.FileBytes;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.apache.commons.lang3.exception.ExceptionUtils;

/**
 * A delimited file and the way to read it.
 *
 * @param padded whether spaces follow the delimiters
 * @param numbered whether each record begins with its line number in another file
 */
record CsvFile(Path path, Charset encoding, char delimiter, boolean padded, boolean numbered) {
  private static final char BYTE_ORDER_MARK = '\uFEFF';

  /** One table's rows of a transaction file, as {@link TransactionSplitter} wrote them. */
  static CsvFile ofShare(Path share) {
    return new CsvFile(share, UTF_8, ',', false, true);
  }

  /** Visits the records that are not blank. */
  void read(CsvRow.Visitor visitor) throws IOException {
    read(decode(FileBytes.open(path)), visitor);
  }

  /** Sees at most so many of the first records, and fewer if they are long. */
  void readFirst(int records, Consumer<CsvRow> viewer) throws IOException {
    AtomicInteger seen = new AtomicInteger();
    AtomicLong bytes = new AtomicLong();
    read(
        row -> {
          viewer.accept(row);
          return seen.incrementAndGet() < records
              && bytes.addAndGet(row.length()) < CsvRow.MAX_CHARACTERS;
        });
  }

  /** Reads other text in this file's dialect, and closes it. */
  void read(Reader source, CsvRow.Visitor visitor) throws IOException {
    try (BufferedReader text = new BufferedReader(source)) {
      text.mark(1);
      if (text.read() != BYTE_ORDER_MARK) {
        text.reset();
      }
      parse(text, 0, visitor);
    }
  }

  /** Reads the file's bytes from the start of a record on, and closes them. */
  void readRest(InputStream rest, long linesBefore, CsvRow.Visitor visitor) throws IOException {
    try (Reader text = decode(rest)) {
      parse(text, linesBefore, visitor);
    }
  }

  private Reader decode(InputStream bytes) {
    return new InputStreamReader(bytes, encoding.newDecoder());
  }

  private void parse(Reader text, long linesBefore, CsvRow.Visitor visitor) throws IOException {
    CsvRowBuilder rows = new CsvRowBuilder(padded, linesBefore);
    try {
      CsvReader<CsvRow> records =
          CsvReader.builder()
              .fieldSeparator(delimiter)
              .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
              .missingFieldStrategy(FieldMismatchStrategy.IGNORE)
              .allowUnclosedQuote(false)
              .trimWhitespacesAroundQuotes(padded)
              .maxBufferSize(CsvRow.MAX_CHARACTERS)
              .build(rows, text);
      for (CsvRow current : records) {
        if (numbered) {
          current.takeLineNumber();
        }
        if (!current.isBlank() && !visitor.visit(current)) {
          return;
        }
      }
    } catch (UncheckedIOException | CsvParseException e) {
      throw explain(e, rows.line());
    }
  }

  private static IOException explain(RuntimeException failure, long line) {
    Throwable cause = ExceptionUtils.getRootCause(failure);
    if (cause instanceof IOException io) {
      return io;
    }
    if (String.valueOf(cause.getMessage()).contains("buffer size")) {
      return CsvRow.tooLong(line);
    }
    return new IOException(
        "a quote in the record at line %s is not closed, or text follows it. A quote within a value must be doubled"
            .formatted(line));
  }
}
