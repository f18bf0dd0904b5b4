package dev.varve.internal.base.schema;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WideningTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          unknown               | date                   | date                          | false
          int                   | long                   | long                          | false
          int                   | float                  | double                        | false
          long                  | double                 | string                        | true
          int                   | decimal(5,2)           | decimal(12,2)                 | false
          long                  | decimal(5,2)           | decimal(21,2)                 | false
          decimal(38,0)         | decimal(2,1)           | string                        | true
          decimal(5,2)          | double                 | string                        | true
          date                  | timestamp              | timestamp                     | false
          timestamp             | timestamptz            | string                        | true
          int[]                 | long[]                 | long[]                        | false
          int[]                 | int                    | string                        | true
          map(string, int)      | map(string, date)      | map(string, string)           | true
          struct(a int)         | struct(a long, b date) | struct(a long, b date)        | false
          struct(a int, b int)  | struct(a date)         | struct(a string, b int)       | true
          """)
  void widerTypeHoldsBothInEitherOrder(String one, String other, String wider, boolean conflict) {
    Type a = Type.parse(one);
    Type b = Type.parse(other);

    assertThat(List.of(Widening.orText(a, b), Widening.orText(b, a)))
        .containsOnly(Type.parse(wider));
    assertThat(List.of(Widening.conflict(a, b), Widening.conflict(b, a))).containsOnly(conflict);
  }

  @ParameterizedTest
  @CsvSource({
    "3, 2, 'decimal(21,2)'",
    "25, 0, 'decimal(25,0)'",
    "1, 30, 'decimal(31,30)'",
    "20, 19, string"
  })
  void digitsLeaveRoomForALongWhereTheyCan(int whole, int scale, String type) {
    assertThat(Widening.forDigits(whole, scale).spelling()).isEqualTo(type);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          int                  | long                  | true
          long                 | int                   | false
          decimal(5,2)         | decimal(9,2)          | true
          decimal(5,2)         | decimal(9,3)          | false
          struct(a int[])      | struct(A long[], b int) | true
          struct(a int, b int) | struct(a int)         | false
          map(int, int)        | map(long, int)        | false
          """)
  void oldFilesServeOnlyIfEveryValueKeepsItsSpelling(String from, String to, boolean serve) {
    assertThat(Widening.extendsTo(Type.parse(from), Type.parse(to), Widening::keepsSpelling))
        .isEqualTo(serve);
  }
}
