package dev.varve.internal.pipeline.privacy;

import static dev.varve.internal.base.sql.Sql.literal;
import static dev.varve.internal.base.sql.Sql.number;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.varve.VarveException;
import dev.varve.internal.base.schema.Conversion;
import dev.varve.internal.base.schema.Renames;
import dev.varve.internal.base.schema.TimeText;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.base.schema.Widening;
import dev.varve.internal.base.sql.RowExpression;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.pipeline.ingest.TextKind;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Works out an expression for a slice's rows. Text without a type is read value by value as what it
 * looks like, or as text where the expression takes nothing else. So a row's result does not depend
 * on the rows that came with it.
 */
final class Evaluation {
  /** Each is a branch of one statement. */
  private static final int MOST_BINDINGS = 500;

  private static final int MOST_PATTERNS = 10_000;

  /** Codes say what a row has in a column: which field, which {@link TextKind}, and which scale. */
  private static final int NO_VALUE = -1;

  /** One more kind, such as 09. It is text, unless the expression needs a number. */
  private static final int PADDED_NUMBER = 2 * TextKind.TEXT.bit();

  private static final int PER_KIND = 100;
  private static final int PER_FIELD = 1000 * PER_KIND;

  private static final List<Binding.Way> ANY_NULL =
      Stream.of(Scalar.UNKNOWN, Scalar.STRING, Scalar.LONG, Scalar.DATE, Scalar.BOOLEAN)
          .map(
              type ->
                  new Binding.Way(
                      type == Scalar.UNKNOWN ? Sql.NULL : Conversion.nullOf(type), type))
          .toList();

  /**
   * The result.
   *
   * @param value NULL in the rows that it does not apply to, or fails for
   * @param type unknown if no row has a value
   */
  record Result(Sql value, Type type, Sql failed) {}

  private final Session session;
  private final Steps steps;
  private final TimeText times;
  private final String setting;
  private final RowExpression expression;
  private final List<List<SourceValue>> columns;
  private final Binding.Finder finder;

  /** Takes the fields of each column that the expression reads. */
  Evaluation(
      Session session,
      Steps steps,
      TimeText times,
      String setting,
      RowExpression expression,
      Function<String, List<SourceValue>> fields) {
    this.session = session;
    this.steps = steps;
    this.times = times;
    this.setting = setting;
    this.expression = expression;
    this.columns =
        expression.reads().stream()
            .map(fields)
            .map(all -> all.stream().filter(field -> field.type() != Scalar.UNKNOWN).toList())
            .toList();
    this.finder = new Binding.Finder(session, expression);
  }

  /** For the rows that meet a condition, and in a given type or else its own. */
  Result of(Sql applies, @Nullable Type wanted) {
    Result result = strictly(applies, wanted);
    return expression.lenient()
        ? new Result(
            Sql.of("CASE WHEN NOT %s THEN %s END", result.failed(), result.value()),
            result.type(),
            Sql.FALSE)
        : result;
  }

  private Result strictly(Sql applies, @Nullable Type wanted) {
    Map<Binding, Sql> branches =
        forAllRows().map(only -> Map.of(only, applies)).orElseGet(() -> byValues(applies));
    Type type = wanted != null ? wanted : typeOf(branches);
    if (branches.isEmpty()) {
      return new Result(Conversion.nullOf(type), type, applies);
    }
    // The struct tells a NULL from a failure. Without TRY, the error would also quote the value.
    Sql result =
        steps.add(
            Sql.of(
                "CASE %s END",
                Sql.join(
                    " ",
                    List.copyOf(branches.entrySet()).stream()
                        .map(
                            branch ->
                                Sql.of(
                                    "WHEN %s THEN try({'v': %s})",
                                    branch.getValue(), as(type, branch.getKey())))
                        .toList())));
    List<Sql> failures = new ArrayList<>(List.of(Sql.of("%s IS NULL", result)));
    columns.forEach(fields -> fields.forEach(field -> failures.add(field.misfits())));
    return new Result(
        Sql.of("%s.v", result), type, Sql.of("(%s AND %s)", applies, Steps.anyOf(failures)));
  }

  /** The binding for all rows, if that can be known without a look at them. */
  private Optional<Binding> forAllRows() {
    List<List<Binding.Way>> ways = new ArrayList<>();
    for (int i = 0; i < columns.size(); i++) {
      if (columns.get(i).size() != 1 || prefersKind(i, columns.get(i).get(0))) {
        return Optional.empty();
      }
      SourceValue only = columns.get(i).get(0);
      ways.add(List.of(new Binding.Way(only.value(), only.type())));
    }
    return finder.find(ways);
  }

  private boolean prefersKind(int column, SourceValue field) {
    return field.typing() == SourceValue.Typing.NONE
        && !expression.comparedWithText().contains(expression.reads().get(column));
  }

  /** A condition for each binding that some row needs. A row that fits none meets none. */
  private Map<Binding, Sql> byValues(Sql applies) {
    List<Sql> codes = columns.stream().map(this::code).toList();
    Sql pattern =
        steps.add(
            Sql.of("concat_ws(',', 0, %s)", Sql.list(codes.isEmpty() ? List.of(Sql.NULL) : codes)));
    List<List<Integer>> patterns =
        session.list(
            Sql.of(
                "SELECT DISTINCT %s FROM %s WHERE %s ORDER BY ALL LIMIT %s",
                Sql.list(codes.isEmpty() ? List.of(number(0)) : codes),
                steps.rows().relation(session),
                applies,
                number(MOST_PATTERNS + 1)),
            row -> {
              List<Integer> found = new ArrayList<>();
              while (found.size() < codes.size()) {
                found.add(row.getInt(found.size() + 1));
              }
              return found;
            });
    Map<Binding, List<Sql>> needed = new LinkedHashMap<>();
    for (List<Integer> found : patterns) {
      List<List<Binding.Way>> ways =
          IntStream.range(0, codes.size()).mapToObj(i -> ways(i, found.get(i), patterns)).toList();
      finder
          .find(ways)
          .ifPresentOrElse(
              binding ->
                  needed
                      .computeIfAbsent(binding, first -> new ArrayList<>())
                      .add(
                          literal(
                              found.stream()
                                  .map(code -> "," + code)
                                  .collect(joining("", "0", "")))),
              () -> requireOnlyValuesAtFault(found, ways));
    }
    if (needed.size() > MOST_BINDINGS || patterns.size() > MOST_PATTERNS) {
      throw VarveException.failed(
          "'%s' reads too many columns that have no type. Declare their types in 'columns'.",
          setting);
    }
    Map<Binding, Sql> branches = new LinkedHashMap<>();
    needed.forEach(
        (binding, all) ->
            branches.put(
                binding,
                all.size() == patterns.size()
                    ? applies
                    : Sql.of("%s AND %s IN (%s)", applies, pattern, Sql.list(all))));
    return branches;
  }

  private Sql code(List<SourceValue> fields) {
    List<Sql> cases = new ArrayList<>();
    for (SourceValue field : fields) {
      Sql kind = field.typing() == SourceValue.Typing.FIXED ? number(0) : kindOf(field);
      cases.add(
          Sql.of(
              "WHEN %s IS NOT NULL THEN %s + %s",
              field.text(), number((long) cases.size() * PER_FIELD), kind));
    }
    return steps.add(
        cases.isEmpty()
            ? number(NO_VALUE)
            : Sql.of("CASE %s ELSE %s END", Sql.join(" ", cases), number(NO_VALUE)));
  }

  private Sql kindOf(SourceValue field) {
    Sql text = steps.add(field.plain());
    return SqlTemplate.of(
            """
            CASE WHEN ${kind} NOT IN (${decimal}, ${word}) THEN ${kind} * ${perKind}
                 WHEN strlen(${text}) > 38 OR NOT regexp_full_match(${text}, ' *[+-]?\\d+(\\.\\d+)? *') THEN ${word} * ${perKind}
                 ELSE if(${kind} = ${word}, ${padded}, ${kind}) * ${perKind} + strlen(rtrim(split_part(${text}, '.', 2))) END\
            """)
        .with("kind", steps.add(TextKind.classify(text, false)))
        .with("text", text)
        .with("decimal", TextKind.DECIMAL.bit())
        .with("word", TextKind.TEXT.bit())
        .with("padded", PADDED_NUMBER)
        .with("perKind", PER_KIND)
        .sql();
  }

  /** The ways to read a column in the rows that have some code there, the likeliest first. */
  private List<Binding.Way> ways(int column, int code, List<List<Integer>> patterns) {
    List<SourceValue> fields = columns.get(column);
    if (code == NO_VALUE) {
      // Where it makes no difference, a NULL shares the branch of the column's values.
      int text = TextKind.TEXT.bit() * PER_KIND;
      boolean shares =
          fields.size() == 1
              && (!prefersKind(column, fields.get(0))
                  || (patterns.stream().anyMatch(other -> other.get(column) == text)
                      && patterns.stream()
                          .allMatch(other -> Set.of(NO_VALUE, text).contains(other.get(column)))));
      return Stream.concat(
              fields.stream()
                  .filter(only -> shares)
                  .map(only -> new Binding.Way(only.value(), only.type())),
              ANY_NULL.stream())
          .toList();
    }
    SourceValue field = fields.get(code / PER_FIELD);
    Binding.Way own = new Binding.Way(field.value(), field.type());
    if (code % PER_FIELD / PER_KIND == PADDED_NUMBER) {
      Type number = new Type.Decimal(Type.Decimal.MAX_PRECISION, code % PER_KIND);
      return List.of(own, new Binding.Way(SourceValue.read(field.plain(), number, times), number));
    }
    Type type = typeOf(code % PER_FIELD);
    if (type == Scalar.STRING) {
      return field.type() == Scalar.STRING || field.type().isNested()
          ? List.of(own)
          : List.of(own, new Binding.Way(field.text(), Scalar.STRING));
    }
    Binding.Way byKind = new Binding.Way(SourceValue.read(field.plain(), type, times), type);
    return prefersKind(column, field) ? List.of(byKind, own) : List.of(own, byKind);
  }

  private static Type typeOf(int code) {
    return Stream.of(TextKind.values())
        .filter(kind -> kind != TextKind.TEXT && kind.bit() == code / PER_KIND)
        .<Type>map(
            kind ->
                kind == TextKind.DECIMAL
                    ? new Type.Decimal(Type.Decimal.MAX_PRECISION, code % PER_KIND)
                    : Scalar.valueOf(kind.name()))
        .findFirst()
        .orElse(Scalar.STRING);
  }

  /** An odd text makes its row a reject. An expression that no text could mend stops the table. */
  private void requireOnlyValuesAtFault(List<Integer> codes, List<List<Binding.Way>> ways) {
    List<List<Binding.Way>> open = new ArrayList<>(ways);
    for (int i = 0; i < codes.size(); i++) {
      if (columns.get(i).size() > 1 || (codes.get(i) != NO_VALUE && codes.get(i) % PER_FIELD > 0)) {
        open.set(i, ANY_NULL);
      }
    }
    if (finder.find(open).isEmpty()) {
      throw VarveException.failed(
          "'%s' does not fit the types of its columns. %s", setting, finder.refusal());
    }
  }

  private Type typeOf(Map<Binding, Sql> branches) {
    List<Binding> counting = new ArrayList<>(branches.keySet());
    counting.removeAll(withoutValues(branches));
    return counting.stream()
        .map(binding -> narrowed(binding.result()))
        .reduce(Scalar.UNKNOWN, Widening::orText);
  }

  /** The type that a NULL was given says nothing, unless the expression makes a value of it. */
  private List<Binding> withoutValues(Map<Binding, Sql> branches) {
    List<Binding> doubtful =
        branches.keySet().stream()
            .filter(binding -> binding.ways().stream().anyMatch(ANY_NULL::contains))
            .toList();
    if (doubtful.isEmpty()) {
      return doubtful;
    }
    List<Binding> empty = new ArrayList<>();
    session.forEach(
        Sql.of(
            "SELECT %s FROM %s",
            Sql.list(
                doubtful,
                binding ->
                    Sql.of(
                        "count(CASE WHEN %s THEN try(%s) END)",
                        requireNonNull(branches.get(binding)), sqlOf(binding))),
            steps.rows().relation(session)),
        row -> {
          for (int i = 0; i < doubtful.size(); i++) {
            if (row.getLong(i + 1) == 0) {
              empty.add(doubtful.get(i));
            }
          }
        });
    return empty;
  }

  /** Arithmetic takes all 38 digits, which would leave a column no room for a greater scale. */
  private Type narrowed(Type type) {
    int digits =
        columns.stream()
            .flatMap(List::stream)
            .mapToInt(field -> field.type() instanceof Type.Decimal own ? own.wholeDigits() : 0)
            .reduce(Widening.LONG_DIGITS, Math::max);
    return type instanceof Type.Decimal decimal && decimal.wholeDigits() > digits
        ? new Type.Decimal(digits + decimal.scale(), decimal.scale())
        : type;
  }

  private Sql as(Type type, Binding binding) {
    Sql value = Sql.of("CAST(%s AS %s)", sqlOf(binding), binding.result().stored());
    return type.isNested() || type == Scalar.STRING
        ? new Conversion(Renames.NONE).convert(setting, value, binding.result(), type)
        : Sql.of("CAST(%s AS %s)", value, type);
  }

  private Sql sqlOf(Binding binding) {
    return expression.over(binding.ways().stream().map(Binding.Way::value).toList());
  }
}
