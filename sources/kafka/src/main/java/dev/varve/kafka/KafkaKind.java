package dev.varve.kafka;

import dev.varve.RunOptions;
import dev.varve.internal.config.Config;
import dev.varve.internal.config.Tuning;
import dev.varve.internal.pipeline.source.Source;

/** Opens {@code source.kafka}. */
public final class KafkaKind implements Source.Kind {
  @Override
  public String name() {
    return "kafka";
  }

  @Override
  public Source open(Config config, Tuning tuning, RunOptions options) {
    return new KafkaSource(config, KafkaSettings.of(config.source()), tuning, options);
  }
}
