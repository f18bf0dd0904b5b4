package dev.varve.spark.cluster;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.internal.config.SparkSettings;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.SparkConf;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ContextSettingsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          executor.cores=4 executor.memory=10g              | 5120m
          executor.cores=4 task.cpus=2 executor.memory=2048 | 2432m
          executor.cores=4 executor.memoryOverhead=1g       | 1g
          """)
  void budgetsForEachTaskBesideTheHeap(String properties, String overhead) {
    SparkConf conf = ContextSettings.of(new SparkConf(false), settings("yarn", properties));

    assertThat(conf.get("spark.executor.memoryOverhead")).isEqualTo(overhead);
    assertThat(ContextSettings.memoryWarning(conf, settings("yarn", properties)).isPresent())
        .isEqualTo(overhead.equals("1g"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          local[3]                | executor.instances=9                              | 3  | 3
          local-cluster[3,2,1024] | task.cpus=1                                       | 2  | 6
          spark://host:7077       | cores.max=40 task.cpus=2                          | 2  | 20
          yarn                    | executor.instances=10 executor.cores=4            | 2  | 40
          yarn                    | executor.instances=2                              | 16 | 16
          yarn                    | dynamicAllocation.enabled=true executor.cores=4   | 8  | 32
          yarn | dynamicAllocation.enabled=true dynamicAllocation.maxExecutors=10     | 8  | 10
          """)
  void countsSlotsThatAreYetToCome(String master, String properties, int registered, int slots) {
    SparkConf conf = ContextSettings.of(new SparkConf(false), settings(master, properties));

    assertThat(Slots.of(conf, registered)).isEqualTo(slots);
  }

  @Test
  void asksForAMaster() {
    assertThatThrownBy(
            () -> ContextSettings.of(new SparkConf(false), settings(null, "task.cpus=1")))
        .hasMessageContaining("Pass --master URL");
  }

  private static SparkSettings settings(String master, String properties) {
    Map<String, String> named =
        Stream.of(properties.split(" ", -1))
            .map(property -> property.split("=", 2))
            .collect(toMap(pair -> "spark." + pair[0], pair -> pair[1]));
    return new SparkSettings(master, named, 1L << 30, 1L << 27, null);
  }
}
