package dev.varve.internal.base.util;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DatedFoldersTest {
  @ParameterizedTest
  @CsvSource({
    "dt=2024-03-01/, 2024-03-01T00:00",
    "region=eu/dt=20240301/bucket=05/, 2024-03-01T00:00",
    "dt=2024-03-01/hour=7/, 2024-03-01T07:00",
    "ts=2024-03-01 10%3A20%3A30/, 2024-03-01T10:20:30",
    "year=2024/month=3/day=1/hour=23/, 2024-03-01T23:00",
    "day=01/month=03/year=2024/, 2024-03-01T00:00",
    "2024/03/01/, 2024-03-01T00:00",
    "12/2024/03/01/10/, 2024-03-01T10:00",
    "2024030110/, 2024-03-01T10:00",
    "2024_03_01_10/, 2024-03-01T10:00",
    "2024-03/, 2024-03-01T00:00",
    "202403/, 2024-03-01T00:00",
    "03/2024/02/, 2024-03-02T00:00",
    "03202402/, 2024-03-02T00:00",
    "13-03-2024/, 2024-03-13T00:00",
    "03032024/, 2024-03-03T00:00",
    "01/03/2024/, 2024-03-01T00:00 2024-01-03T00:00",
    "p20240101/, ''",
    "shard=202403/, ''",
    "year=2024/, ''",
    "2024-02-30/, ''",
    "'', ''"
  })
  void readings(String folders, String expected) {
    assertThat(
            DatedFolders.of(folders + "2020-01-01.csv").readings().stream()
                .map(reading -> reading.time().toString())
                .collect(joining(" ")))
        .isEqualTo(expected);
  }
}
