package dev.varve.internal.command.init.definitions;

import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.util.Names;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;

/** A table as the statements so far have left it. */
final class DumpedTable {
  private final String schema;
  private final String name;
  private final Function<List<Token>, String> spellings;
  private final Function<String, Type> types;
  private final Map<String, String> columns = new LinkedHashMap<>();
  private final List<String> notNull = new ArrayList<>();
  private final List<String> computed = new ArrayList<>();
  private List<String> key = List.of();
  private final List<List<String>> uniques = new ArrayList<>();
  private boolean whole = true;

  /** {@code spellings} finds the type in what follows a column's name. */
  DumpedTable(
      String schema,
      String name,
      Function<List<Token>, String> spellings,
      Function<String, Type> types) {
    this.spellings = spellings;
    this.schema = schema;
    this.name = name;
    this.types = types;
  }

  boolean isIn(String other) {
    return schema.isEmpty() || other.isEmpty() || Names.same(schema, other);
  }

  /** Adds a column or a constraint. */
  void add(List<Token> element) {
    Token first = Token.at(element, 0);
    if (first.is("CONSTRAINT")) {
      // MySQL lets a constraint go without a name.
      int start = Token.at(element, 1).is("PRIMARY", "UNIQUE", "FOREIGN", "CHECK") ? 1 : 2;
      constrain(element.subList(Math.min(start, element.size()), element.size()));
    } else if (first.is("PRIMARY", "UNIQUE")) {
      constrain(element);
    } else if (first.is("LIKE") || !first.isName()) {
      whole = false;
    } else if (!isOtherConstraint(element)) {
      column(first.text(), element.subList(1, element.size()));
    }
  }

  /** Follows one action of an ALTER TABLE. */
  void alter(List<Token> action) {
    int start = Token.at(action, 0).is("WITH") ? 2 : 0;
    Token verb = Token.at(action, start);
    List<Token> rest = action.subList(Math.min(start + 1, action.size()), action.size());
    if (verb.is("ADD") && Token.at(rest, 0).isGroup()) {
      Token.split(rest.get(0).inside()).forEach(this::add);
    } else if (verb.is("ADD")) {
      add(rest.stream().dropWhile(token -> token.is("COLUMN", "IF", "NOT", "EXISTS")).toList());
      whole &= rest.stream().noneMatch(token -> token.is("AFTER", "FIRST"));
    } else if (verb.is("DROP") && Token.at(rest, 0).is("PRIMARY")) {
      key = List.of();
    } else if (verb.is("MODIFY") && Token.at(rest, 0).isGroup()) {
      Token.split(rest.get(0).inside())
          .forEach(column -> noteNotNull(column.get(0).text(), column));
    } else if (verb.is("CONSTRAINT")) {
      add(action);
    } else if (verb.is("DROP", "RENAME", "CHANGE")) {
      whole &= Token.at(rest, 0).is("CONSTRAINT", "INDEX", "KEY", "FOREIGN", "CHECK");
    }
  }

  /**
   * Takes what follows the table's name in CREATE UNIQUE INDEX. One on some rows proves nothing.
   */
  void addUniqueIndex(List<Token> index) {
    if (index.stream().noneMatch(token -> token.is("WHERE"))) {
      TableElements.keyColumns(index).ifPresent(uniques::add);
    }
  }

  /** Its columns include some that the statement does not list. */
  void inherits() {
    whole = false;
  }

  /** Leaves out the columns that the database computes. */
  void dropComputed() {
    computed.forEach(columns::remove);
    computed.clear();
  }

  Definition definition(String origin) {
    List<List<String>> candidates =
        uniques.stream()
            .filter(
                unique ->
                    unique.stream()
                        .allMatch(part -> Names.contains(List.copyOf(columns.keySet()), part)))
            .toList();
    List<String> chosen =
        key.isEmpty()
            ? candidates.stream()
                .filter(unique -> unique.stream().allMatch(part -> Names.contains(notNull, part)))
                .findFirst()
                .orElse(List.of())
            : key;
    List<String> unique = chosen.isEmpty() && !candidates.isEmpty() ? candidates.get(0) : List.of();
    List<Field> fields = new ArrayList<>();
    columns.forEach(
        (column, spelling) -> {
          Type type = types.apply(spelling);
          boolean inKey = Names.contains(chosen, column) || Names.contains(unique, column);
          fields.add(new Field(column, inKey ? SourceTypes.ofKey(spelling, type) : type));
        });
    return new Definition(
        schema,
        name,
        fields,
        chosen,
        unique,
        computed,
        origin,
        whole ? Definition.Kind.SOURCE : Definition.Kind.PARTIAL);
  }

  private void column(String column, List<Token> rest) {
    if (!Names.contains(List.copyOf(columns.keySet()), column)) {
      columns.put(column, spellings.apply(rest));
    }
    noteNotNull(column, rest);
    // Each database writes AS (formula), but SQL Server can do without the brackets.
    if (Token.at(rest, 0).is("AS")
        || IntStream.range(0, rest.size())
            .anyMatch(i -> rest.get(i).is("AS") && Token.at(rest, i + 1).isGroup())) {
      computed.add(column);
    }
    if (rest.stream().anyMatch(token -> token.is("PRIMARY"))
        && rest.stream().anyMatch(token -> token.is("KEY"))) {
      key = List.of(column);
    } else if (rest.stream().anyMatch(token -> token.is("UNIQUE"))) {
      uniques.add(List.of(column));
    }
  }

  private void noteNotNull(String column, List<Token> options) {
    if (IntStream.range(0, options.size())
        .anyMatch(i -> options.get(i).is("NOT") && Token.at(options, i + 1).is("NULL"))) {
      notNull.add(column);
    }
  }

  private void constrain(List<Token> constraint) {
    if (Token.at(constraint, 0).is("PRIMARY")) {
      key = TableElements.keyColumns(constraint).orElse(List.of());
    } else if (Token.at(constraint, 0).is("UNIQUE")) {
      TableElements.keyColumns(constraint).ifPresent(uniques::add);
    }
  }

  /** PostgreSQL lets a column be called key, index or period; its type's brackets hold numbers. */
  private static boolean isOtherConstraint(List<Token> element) {
    Token first = element.get(0);
    Token second = Token.at(element, 1);
    if (first.is("KEY", "INDEX", "FULLTEXT", "SPATIAL", "EXCLUDE")) {
      return element.stream()
          .takeWhile(token -> !token.is("DEFAULT", "REFERENCES", "CHECK", "GENERATED"))
          .filter(Token::isGroup)
          .limit(1)
          .anyMatch(group -> !Token.at(group.inside(), 0).text().matches("(?i)\\d+|max"));
    }
    return first.is("FOREIGN", "CHECK", "DEFAULT")
        || (first.is("PERIOD") && second.is("FOR"))
        || (first.is("SUPPLEMENTAL") && second.is("LOG"));
  }
}
