package dev.varve.internal.base.sql;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.internal.base.util.Json;
import dev.varve.internal.base.util.Names;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Makes a {@link RowExpression} with DuckDB's own parser. The SQL that will run is written by
 * DuckDB from the tree that was checked, so nothing else of the user's text can be in it.
 */
final class ExpressionParser {
  private static final Set<String> OF_ONE_ROW =
      Set.of(
          "BETWEEN",
          "CASE",
          "CAST",
          "COLLATE",
          "COLUMN_REF",
          "COMPARISON",
          "CONJUNCTION",
          "CONSTANT",
          "FUNCTION",
          "LAMBDA",
          "OPERATOR",
          "TYPE");

  /** DuckDB takes these for consistent, or parses them as columns. */
  private static final Pattern OF_THE_CLOCK_OR_SESSION =
      Pattern.compile(
          "current_(date|time|timestamp|localtime|localtimestamp|user|role|catalog|schema)"
              + "|localtime|localtimestamp|session_user");

  private static final Set<String> OF_THE_ENGINE =
      Set.of("version", "alias", "json_serialize_plan", "json_serialize_sql");

  private final Connection duckDb;
  private final String marker = "column_" + UUID.randomUUID().toString().replace("-", "") + "_";

  /** For each function of one row: the definitions if it is a macro, and otherwise nothing. */
  private final Map<String, List<String>> functions = new HashMap<>();

  private ExpressionParser(Connection duckDb) throws SQLException {
    this.duckDb = duckDb;
    try (Statement statement = duckDb.createStatement();
        ResultSet rows =
            statement.executeQuery(
                """
                SELECT function_name, to_json(coalesce(list(macro_definition) FILTER (function_type = 'macro'), []))
                FROM duckdb_functions() WHERE function_type IN ('scalar', 'macro')
                GROUP BY function_name HAVING bool_and(function_type = 'macro' OR stability = 'CONSISTENT')\
                """)) {
      while (rows.next()) {
        functions.put(
            Names.fold(rows.getString(1)), List.of(Json.read(rows.getString(2), String[].class)));
      }
    }
  }

  static RowExpression parse(String text) {
    try (Connection duckDb = DuckDb.forParsing()) {
      ExpressionParser parser = new ExpressionParser(duckDb);
      JsonNode tree = parser.tree(text);
      parser.check(tree, new HashSet<>());
      boolean lenient = tree.path("type").asText().equals("OPERATOR_TRY");
      return parser.compile(lenient ? tree.at("/children/0") : tree, lenient);
    } catch (SQLException e) {
      throw new SqlFailure(e);
    }
  }

  private JsonNode tree(String text) throws SQLException {
    JsonNode parsed = statement(text);
    if (parsed.path("error_type").asText().equals("parser")) {
      throw new IllegalArgumentException(parsed.path("error_message").asText());
    }
    JsonNode tree = parsed.at("/statements/0/node/select_list/0");
    if (!tree.has("class")
        || !parsed.equals(selecting(tree))
        || !tree.path("alias").asText().isEmpty()) {
      throw new IllegalArgumentException("it is not one expression");
    }
    return tree;
  }

  private JsonNode statement(String expression) throws SQLException {
    return Json.read(
        call("SELECT json_serialize_sql(?::VARCHAR)", "SELECT " + expression), JsonNode.class);
  }

  /** The statement that has this expression and nothing else. */
  private JsonNode selecting(JsonNode tree) throws SQLException {
    JsonNode statement = statement("1");
    ((ArrayNode) statement.at("/statements/0/node/select_list")).set(0, tree);
    return statement;
  }

  private void check(JsonNode node, Set<String> checkedMacros) throws SQLException {
    String kind = node.path("class").asText();
    if (!kind.isEmpty() && !OF_ONE_ROW.contains(kind)) {
      throw new IllegalArgumentException(
          "it may read only its own row, by the names of the columns, and so can have no "
              + Names.fold(kind).replace('_', ' '));
    }
    String column = Names.fold(node.at("/column_names/0").asText());
    if (kind.equals("COLUMN_REF") && OF_THE_CLOCK_OR_SESSION.matcher(column).matches()) {
      throw notDeterministic(column);
    }
    if (kind.equals("FUNCTION")) {
      checkCall(node, checkedMacros);
    }
    for (JsonNode child : node) {
      check(child, checkedMacros);
    }
  }

  private void checkCall(JsonNode call, Set<String> checkedMacros) throws SQLException {
    String name = Names.fold(call.path("function_name").asText());
    String schema = call.path("schema").asText();
    if (!schema.isEmpty() && !schema.equals("main")) {
      throw new IllegalArgumentException(
          "write %1$s(%2$s) instead of %2$s.%1$s()".formatted(name, schema));
    }
    List<String> definitions = functions.get(name);
    if (definitions == null
        || OF_THE_ENGINE.contains(name)
        || OF_THE_CLOCK_OR_SESSION.matcher(name).matches()
        || (name.equals("age") && call.path("arguments").size() < 2)) {
      throw notDeterministic(name + "()");
    }
    if (checkedMacros.add(name)) {
      for (String definition : definitions) {
        try {
          check(tree(definition), checkedMacros);
        } catch (IllegalArgumentException inMacro) {
          throw notDeterministic(name + "()");
        }
      }
    }
  }

  private static IllegalArgumentException notDeterministic(String name) {
    return new IllegalArgumentException(
        name + " is not a function of DuckDB whose result depends on the row alone");
  }

  private RowExpression compile(JsonNode tree, boolean lenient) throws SQLException {
    List<RowExpression> conjuncts = new ArrayList<>();
    if (tree.path("type").asText().equals("CONJUNCTION_AND")) {
      for (JsonNode child : tree.path("children")) {
        conjuncts.add(compile(child, lenient));
      }
    }
    List<String> reads = new ArrayList<>();
    Set<String> comparedWithText = new TreeSet<>();
    JsonNode marked = withComparisonsAsCases(tree);
    markColumns(marked, false, Set.of(), reads, comparedWithText);
    String sql =
        call("SELECT json_deserialize_sql(?::JSON)", selecting(marked).toString())
            .substring("SELECT ".length());
    List<Sql> pieces = new ArrayList<>();
    List<Integer> between = new ArrayList<>();
    Matcher column = Pattern.compile(marker + "(\\d+)").matcher(sql);
    int from = 0;
    while (column.find()) {
      pieces.add(written(sql.substring(from, column.start())));
      between.add(Integer.valueOf(column.group(1)));
      from = column.end();
    }
    pieces.add(written(sql.substring(from)));
    return new RowExpression(reads, comparedWithText, pieces, between, conjuncts, lenient);
  }

  /**
   * On Arm, DuckDB 2.0 gets a comparison of two wide decimal columns wrong where it is used as a
   * value, and right where it is the condition of a CASE. This gives a copy.
   */
  private JsonNode withComparisonsAsCases(JsonNode node) throws SQLException {
    JsonNode copy = node.deepCopy();
    if (copy instanceof ObjectNode members) {
      for (Map.Entry<String, JsonNode> member : node.properties()) {
        members.set(member.getKey(), withComparisonsAsCases(member.getValue()));
      }
    } else if (copy instanceof ArrayNode items) {
      for (int i = 0; i < items.size(); i++) {
        items.set(i, withComparisonsAsCases(node.get(i)));
      }
    }
    if (operands(copy)
            .filter(side -> side.has("class") && side.findValue("column_names") != null)
            .count()
        < 2) {
      return copy;
    }
    String type = copy.path("type").asText();
    if (!type.endsWith("_IN")) {
      return asCase(copy);
    }
    JsonNode sides = copy.path("children");
    JsonNode any = tree(type.equals("COMPARE_IN") ? "1 OR 1" : "1 AND 1");
    ArrayNode terms = ((ArrayNode) any.path("children")).removeAll();
    for (int i = 1; i < sides.size(); i++) {
      ObjectNode term = (ObjectNode) tree(type.equals("COMPARE_IN") ? "1 = 1" : "1 <> 1");
      term.set("left", sides.get(0).deepCopy());
      terms.add(asCase(term.set("right", sides.get(i))));
    }
    return any;
  }

  private JsonNode asCase(JsonNode comparison) throws SQLException {
    JsonNode choice = tree("CASE WHEN 1 THEN true WHEN NOT 1 THEN false END");
    ((ObjectNode) choice.at("/case_checks/0")).set("when_expr", comparison);
    ((ArrayNode) choice.at("/case_checks/1/when_expr/children"))
        .set(0, comparison.<JsonNode>deepCopy());
    return choice;
  }

  /** Puts a numbered marker in the place of each column's name. */
  private void markColumns(
      JsonNode node,
      boolean besideText,
      Set<String> lambdaParameters,
      List<String> reads,
      Set<String> comparedWithText) {
    String kind = node.path("class").asText();
    if (kind.equals("COLUMN_REF")) {
      ArrayNode path = (ArrayNode) node.path("column_names");
      String name = path.get(0).asText();
      if (!lambdaParameters.contains(Names.fold(name))) {
        if (!Names.contains(reads, name)) {
          reads.add(name);
        }
        int position = Names.indexOf(reads, name);
        if (besideText) {
          comparedWithText.add(reads.get(position));
        }
        path.set(0, marker + position);
      }
      return;
    }
    Set<String> parameters = new HashSet<>(lambdaParameters);
    // The arrow of JSON's operator is parsed as that of a lambda.
    if (kind.equals("LAMBDA") && !node.at("/expr/class").asText().equals("CONSTANT")) {
      node.path("lhs")
          .findValues("column_names")
          .forEach(names -> parameters.add(Names.fold(names.get(0).asText())));
    }
    boolean comparesText =
        kind.isEmpty() ? besideText : operands(node).anyMatch(ExpressionParser::isText);
    node.forEach(child -> markColumns(child, comparesText, parameters, reads, comparedWithText));
  }

  private static Stream<JsonNode> operands(JsonNode node) {
    return node.path("type").asText().startsWith("COMPARE_")
        ? Stream.concat(node.valueStream(), node.path("children").valueStream())
        : Stream.empty();
  }

  /** A quoted date is compared as a date. */
  private static boolean isText(JsonNode node) {
    return node.at("/literal/kind").asText().equals("STRING")
        && !node.at("/literal/text").asText().matches("\\d{4}-\\d\\d-\\d\\d.*");
  }

  private static Sql written(String byDuckDb) {
    Sql.Builder sql = new Sql.Builder();
    sql.constant(byDuckDb);
    return sql.build();
  }

  private String call(String query, String argument) throws SQLException {
    try (PreparedStatement statement = duckDb.prepareStatement(query)) {
      statement.setString(1, argument);
      try (ResultSet result = statement.executeQuery()) {
        result.next();
        return result.getString(1);
      }
    }
  }
}
