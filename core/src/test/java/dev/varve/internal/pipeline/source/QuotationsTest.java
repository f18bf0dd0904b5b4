package dev.varve.internal.pipeline.source;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class QuotationsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          it does not fit its Avro schema: Found secret|it does not fit its Avro schema
          its time, 'it's secret', cannot be read|its time, '...', cannot be read
          it is of Flink's format; convert it to Debezium's|it is of Flink's format; convert it to Debezium's
          """)
  void reasonLosesOnlyWhatItQuotes(String reason, String told) {
    assertThat(Quotations.removedFrom(reason)).isEqualTo(told);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          For input string: "secret"|For input string: ... (
          Value 4711 can't be cast for row [secret]|Value ... can't be cast for row ... (
          Received DML 'UPDATE t SET nino = secret|Received DML ... (
          """)
  void librarysFailureLosesItsValuesAndCauses(String message, String start) {
    RuntimeException told =
        Quotations.removedFrom(
            new IllegalStateException(message, new ArithmeticException("secret")));

    assertThat(told).hasMessageStartingWith(start).hasMessageNotContaining("secret").hasNoCause();
  }
}
