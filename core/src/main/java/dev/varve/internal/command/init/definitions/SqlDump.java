package dev.varve.internal.command.init.definitions;

import dev.varve.VarveException;
import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.util.Names;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** The tables that a script creates: a dump of PostgreSQL, MySQL, Oracle or SQL Server. */
final class SqlDump {
  private final SqlScript.Dialect dialect;
  private final List<DumpedTable> tables = new ArrayList<>();
  private final Map<String, List<DumpedTable>> byName = new HashMap<>();

  /** Most columns are declared like another. */
  private final Map<List<Token>, String> spellings = new HashMap<>();

  private String usedSchema = "";

  private SqlDump(SqlScript.Dialect dialect) {
    this.dialect = dialect;
  }

  static List<Definition> read(String text, String origin, Consumer<String> warnings) {
    SqlScript script = new SqlScript(text, origin);
    SqlDump dump = new SqlDump(script.dialect());
    for (SqlScript.Statement statement : script.statements()) {
      dump.follow(
          statement.tokens(),
          problem ->
              warnings.accept("%s, line %d: %s".formatted(origin, statement.line(), problem)));
    }
    if (dump.dialect == SqlScript.Dialect.ORACLE) {
      // DMS does not deliver Oracle's virtual columns.
      dump.tables.forEach(DumpedTable::dropComputed);
    }
    List<Definition> found = dump.tables.stream().map(table -> table.definition(origin)).toList();
    for (Definition table : found) {
      if ((table.name() + Field.names(table.columns())).contains("\uFFFD")) {
        throw VarveException.wrongSettings(
            "A name of the table %s is not UTF-8. Save the file as UTF-8.", table);
      }
    }
    return found;
  }

  private void follow(List<Token> statement, Consumer<String> warnings) {
    if (statement.get(0).is("USE")) {
      // SQL Server's databases hold schemas. MySQL's are schemas.
      usedSchema = dialect == SqlScript.Dialect.MYSQL ? Token.at(statement, 1).text() : "";
      return;
    }
    int next = Token.at(statement, 1).is("OR") ? 3 : 1;
    next += Token.at(statement, next).is("UNLOGGED", "EXTERNAL") ? 1 : 0;
    boolean index = Token.at(statement, next).is("UNIQUE");
    while (index && next < statement.size() && !statement.get(next).is("ON")) {
      next++;
    }
    if (!Token.at(statement, next++).is(index ? "ON" : "TABLE")) {
      return;
    }
    while (Token.at(statement, next).is("IF", "NOT", "EXISTS", "ONLY")) {
      next++;
    }
    String schema = usedSchema;
    for (; Token.at(statement, next + 1).is("."); next += 2) {
      schema = statement.get(next).text();
    }
    String name = Token.at(statement, next).text();
    List<Token> rest = statement.subList(Math.min(next + 1, statement.size()), statement.size());
    if (index) {
      latest(schema, name).ifPresent(table -> table.addUniqueIndex(rest));
    } else if (statement.get(0).is("ALTER")) {
      Optional<DumpedTable> table = latest(schema, name);
      table.ifPresent(found -> Token.split(rest).forEach(found::alter));
      if (table.isEmpty() && Token.sql(rest).matches("(?is).*\\bPRIMARY KEY\\b.*")) {
        warnings.accept(
            "the key of '" + name + "' is passed over: no such table is created above.");
      }
    } else if (!name.startsWith("#") && !Token.at(rest, 0).is("PARTITION")) {
      // Oracle may say how the table is shared first.
      Token body = Token.at(rest, Token.at(rest, 0).is("SHARING") ? 3 : 0);
      if (body.isGroup()) {
        create(schema, name, body, Token.at(rest, 1).is("INHERITS"));
      } else {
        warnings.accept("the table '" + name + "' is passed over: it lists no columns.");
      }
    }
  }

  private void create(String schema, String name, Token body, boolean inherits) {
    DumpedTable table = new DumpedTable(schema, name, this::spelling, this::type);
    Token.split(body.inside()).forEach(table::add);
    if (inherits) {
      table.inherits();
    }
    tables.add(table);
    byName.computeIfAbsent(Names.fold(name), folded -> new ArrayList<>()).add(0, table);
  }

  private Optional<DumpedTable> latest(String schema, String name) {
    return byName.getOrDefault(Names.fold(name), List.of()).stream()
        .filter(table -> table.isIn(schema))
        .findFirst();
  }

  /** Empty if it cannot be read. */
  private String spelling(List<Token> declaration) {
    return spellings.computeIfAbsent(declaration, tokens -> TableElements.type(tokens).orElse(""));
  }

  private Type type(String spelling) {
    return switch (dialect) {
      case ORACLE -> SourceTypes.ofOracle(spelling);
      case SQL_SERVER -> SourceTypes.ofSqlServer(spelling);
      default -> SourceTypes.of(spelling);
    };
  }
}
