package dev.varve.internal.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Serializable;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How delimited text is read.
 *
 * @param delimiter null to see it from each file
 * @param nullValue an unquoted word that stands for NULL, as an empty field does
 * @param decimalSeparator null to see it from each file
 */
public record CsvSettings(
    @Nullable Character delimiter,
    Charset encoding,
    @Nullable String nullValue,
    @Nullable Character decimalSeparator)
    implements Serializable {
  static final List<String> SETTINGS =
      List.of("delimiter", "encoding", "null_value", "decimal_separator");

  /** {@link #nullValue} in UTF-8. */
  public byte @Nullable [] nullWord() {
    return nullValue == null ? null : nullValue.getBytes(UTF_8);
  }

  static CsvSettings of(SettingsNode node) {
    SettingsNode delimiter = node.get("delimiter");
    Optional<String> text =
        delimiter.verbatim().map(d -> d.equals("\\t") || d.equals("tab") ? "\t" : d);
    if (text.filter(d -> d.length() != 1 || "\"\r\n".contains(d)).isPresent()) {
      throw delimiter.wrong("must be one character, such as ';' or tab");
    }
    Optional<String> decimal = node.get("decimal_separator").text();
    if (decimal.filter(mark -> !mark.matches("[.,]")).isPresent()) {
      throw node.get("decimal_separator").wrong("must be '.' or ','");
    }
    return new CsvSettings(
        text.map(d -> d.charAt(0)).orElse(null),
        node.get("encoding")
            .parse(Charset::forName, "an encoding such as UTF-8, UTF-16 or windows-1252")
            .orElse(UTF_8),
        node.get("null_value").verbatim().orElse(null),
        decimal.map(mark -> mark.charAt(0)).orElse(null));
  }
}
