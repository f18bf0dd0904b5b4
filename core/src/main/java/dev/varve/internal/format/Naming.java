package dev.varve.internal.format;

import dev.varve.VarveException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/**
 * What tables and columns are called in a catalog.
 *
 * @param plain whether it takes only lower case, digits and underscores, as AWS's catalogs do
 * @param namespacePrefix put before every namespace, so that several lakes can share a catalog
 */
public record Naming(boolean plain, String namespacePrefix) {
  /** Glue's limit for a database, which is the least of its limits. */
  public static final int LONGEST_PLAIN = 252;

  private static final Pattern IN_PATTERN = Pattern.compile("[^.*?]+");
  private static final Pattern NOT_PLAIN = Pattern.compile("[^a-z0-9_]");

  /** A source table's name within the lake. It leaves such a name as it is. */
  public TableName table(TableName source) {
    return new TableName(name(source.namespace()), name(source.name()));
  }

  /** The name of a column or a table. Accents are dropped, and other letters are spelt by code. */
  public String name(String name) {
    if (!plain) {
      return name;
    }
    return NOT_PLAIN
        .matcher(StringUtils.stripAccents(name).toLowerCase(Locale.ROOT))
        .replaceAll(
            odd -> {
              int letter = odd.group().codePointAt(0);
              return Character.isLetterOrDigit(letter) ? "u" + Integer.toHexString(letter) : "_";
            });
  }

  public void requireDistinct(List<String> columns) {
    Map<String, String> taken = new HashMap<>();
    for (String column : plain ? columns : List.<String>of()) {
      String other = taken.put(name(column), column);
      if (other != null) {
        throw VarveException.failed(
            "The columns '%s' and '%s' would both be '%s' in the catalog. Give one another name"
                + " under 'renames'.",
            other, column, name(column));
      }
    }
  }

  /** Whether a name or pattern fits a table, in the source's spelling or in the lake's. */
  public boolean matches(TableName table, String pattern) {
    return table.matches(pattern)
        || (plain
            && table(table)
                .matches(IN_PATTERN.matcher(pattern).replaceAll(part -> name(part.group()))));
  }

  /** The catalog's namespace, or database, for a table. */
  public String namespace(TableName table) {
    return namespacePrefix + name(table.namespace());
  }

  /**
   * Those of a catalog's namespaces that are the lake's. Another lake, whose prefix begins as this
   * one's does, shows by the namespace of its own tables.
   */
  public List<String> own(List<String> namespaces) {
    List<String> otherPrefixes =
        namespaces.stream()
            .filter(name -> name.endsWith(TableName.VARVE))
            .map(name -> name.substring(0, name.length() - TableName.VARVE.length()))
            .filter(prefix -> prefix.length() > namespacePrefix.length())
            .toList();
    return namespaces.stream()
        .filter(
            name -> inLake(name).isPresent() && otherPrefixes.stream().noneMatch(name::startsWith))
        .toList();
  }

  /** The lake's name for one of the catalog's namespaces; empty if it is not the lake's. */
  public Optional<String> inLake(String namespace) {
    return Optional.of(namespace)
        .filter(name -> name.startsWith(namespacePrefix) && !name.equals(namespacePrefix))
        .map(name -> name.substring(namespacePrefix.length()));
  }
}
