package dev.varve.internal.base.schema;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TypeParserTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          BIGINT                        | long
          double precision              | double
          varchar(20)                   | string
          uuid                          | string
          NUMERIC( 12 , 2 )             | decimal(12,2)
          decimal(5)                    | decimal(5,0)
          ubigint                       | decimal(20,0)
          timestamp with time zone      | timestamptz
          int[3][]                      | int[][]
          map(text, bool[])             | map(string, boolean[])
          struct(a int, "b ""c"", d" date) | struct("a" int, "b ""c"", d" date)
          """)
  void declaredTypeHasOneSpellingThatReadsBack(String declared, String spelling) {
    Type type = TypeParser.declared(declared);

    assertThat(type.spelling()).isEqualTo(spelling);
    assertThat(TypeParser.declared(spelling)).isEqualTo(type);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          lnog          | Did you mean 'long'
          decimal       | is not a type
          decimal(39,0) | 1 to 38 digits
          decimal(2,3)  | no greater scale
          struct(a int  | is not a type
          map(int)      | is not a type
          int; drop     | is not a type
          ''            | is not a type
          """)
  void otherTextIsRefusedWithAReason(String declared, String reason) {
    assertThatThrownBy(() -> TypeParser.declared(declared))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(reason);
  }

  @Test
  void nestingEndsAtTheLimit() {
    String deepest = "int" + "[]".repeat(TypeParser.MAX_DEPTH);

    assertThat(TypeParser.declared(deepest).spelling()).isEqualTo(deepest);
    assertThatThrownBy(() -> TypeParser.declared(deepest + "[]"))
        .hasMessageContaining("nests deeper");
    assertThatThrownBy(() -> TypeParser.declared("struct(a ".repeat(10_000)))
        .hasMessageContaining("nests deeper");
  }

  @ParameterizedTest
  @CsvSource({
    "TIME, false, string",
    "TIMESTAMP_NS, false, timestamp",
    "TIMESTAMP_NS, true, string",
    "'\"NULL\"', false, unknown",
    "'\"NULL\"[]', false, string[]"
  })
  void filesTypeIsTextWhereALakeCannotHoldIt(
      String duckDb, boolean usesNanoseconds, String spelling) {
    assertThat(TypeParser.ofDuckDb(duckDb, usesNanoseconds).spelling()).isEqualTo(spelling);
  }
}
