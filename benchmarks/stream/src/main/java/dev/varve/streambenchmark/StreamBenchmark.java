package dev.varve.streambenchmark;

import dev.varve.localkafka.LocalKafka;
import dev.varve.localkafka.RegistryStandIn;
import dev.varve.streambenchmark.Messages.Encoding;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.utils.Utils;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

/** The command behind {@code bin/benchmark stream}. The broker runs in this process. */
@Command(
    name = "bin/benchmark stream",
    description = "Times Varve on events from Kafka, and fails unless its tables are right.",
    mixinStandardHelpOptions = true,
    showDefaultValues = true,
    sortOptions = false)
public final class StreamBenchmark implements Callable<Integer> {
  private static final Path CHECKOUT = Path.of(System.getProperty("varve.checkout", "."));
  private static final int PARTITIONS = 4;
  private static final Map<String, Object> PRODUCER =
      Map.of("compression.type", "lz4", "batch.size", 256 << 10);

  enum Step {
    AVRO,
    JSON,
    LATENCY
  }

  private record Services(LocalKafka kafka, RegistryStandIn registry) {}

  private record Timing(Launcher.Usage varve, double brokerCpuSeconds) {}

  @Option(names = "--steps", split = ",", defaultValue = "avro,json,latency", paramLabel = "STEP")
  List<Step> steps = new ArrayList<>();

  @Option(names = "--events", description = "The backlog of the avro and json steps.")
  long events = 4_000_000;

  @Option(names = "--repeats", description = "Runs of a backlog to take the median of.")
  int repeats = 3;

  @Option(names = "--seconds", description = "How long the latency step sends.")
  int seconds = 300;

  @Option(names = "--work", description = "Its folder 'stream' is emptied, and holds all files.")
  Path work = CHECKOUT.resolve("target/benchmark");

  public static void main(String[] args) {
    System.exit(
        new CommandLine(new StreamBenchmark())
            .setCaseInsensitiveEnumValuesAllowed(true)
            .execute(args));
  }

  @Override
  public Integer call() throws InterruptedException, NoSuchAlgorithmException {
    if (repeats < 1 || seconds < 1 || events < 1000) {
      System.err.println("--repeats and --seconds must be at least 1, and --events at least 1000.");
      return ExitCode.USAGE;
    }
    try {
      runSteps();
      return ExitCode.OK;
    } catch (IOException e) {
      System.err.println(e.getMessage());
      return ExitCode.SOFTWARE;
    }
  }

  private void runSteps() throws IOException, InterruptedException, NoSuchAlgorithmException {
    Utils.delete(folder().toFile());
    System.out.printf(
        "%d %s cores; Java %s.%n%n",
        Runtime.getRuntime().availableProcessors(),
        System.getProperty("os.arch"),
        System.getProperty("java.version"));
    try (LocalKafka kafka = new LocalKafka(folder().resolve("kafka"));
        RegistryStandIn registry = new RegistryStandIn()) {
      Messages.register(registry);
      Services services = new Services(kafka, registry);
      for (Step step : steps) {
        System.out.println(
            switch (step) {
              case AVRO -> backlog(services, Encoding.AVRO);
              case JSON -> backlog(services, Encoding.JSON);
              case LATENCY -> latency(services);
            });
      }
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The referee finds any event that was lost.
  private String backlog(Services services, Encoding encoding)
      throws IOException, InterruptedException, NoSuchAlgorithmException {
    Messages messages = new Messages(new Workload(events), encoding, encoding + ".shop.orders");
    services.kafka().createTopic(messages.topic(), PARTITIONS);
    try (Producer<byte[], byte[]> producer = services.kafka().producer(PRODUCER)) {
      for (long event = 0; event < events; event++) {
        producer.send(messages.of(event));
      }
    }
    Referee referee = new Referee(messages);
    List<Timing> timings = new ArrayList<>();
    for (int repeat = 0; repeat < repeats; repeat++) {
      Launcher varve = withEmptyLake(services, messages.topic());
      double before = ownCpuSeconds();
      timings.add(new Timing(varve.run(), ownCpuSeconds() - before));
      referee.check(varve);
    }
    timings.sort(Comparator.comparingDouble(timing -> timing.varve().wallSeconds()));
    Timing median = timings.get(repeats / 2);
    return "- %s: %,d events in %.1f s, %,.0f a second. CPU per event: Varve %.1f us, broker %.1f us. Peak RSS %,d MB."
        .formatted(
            encoding,
            events,
            median.varve().wallSeconds(),
            events / median.varve().wallSeconds(),
            median.varve().cpuSeconds() * 1e6 / events,
            median.brokerCpuSeconds() * 1e6 / events,
            median.varve().peakMegabytes());
  }

  private String latency(Services services)
      throws IOException, InterruptedException, NoSuchAlgorithmException {
    Workload workload = new Workload((long) seconds * Latency.EVENTS_PER_SECOND);
    Messages messages = new Messages(workload, Encoding.AVRO, "LATENCY.shop.orders");
    services.kafka().createTopic(messages.topic(), 1);
    Launcher varve = withEmptyLake(services, messages.topic());
    Latency latency;
    try (Producer<byte[], byte[]> producer = services.kafka().producer(PRODUCER)) {
      latency = Latency.measure(varve, producer, messages);
    }
    new Referee(messages).check(varve);
    return "- Latency over %d s: median %.1f s, 99%% %.1f s, worst %.1f s. CPU per round %.2f s. RSS after a quarter, half and all of the rounds: %,d, %,d and %,d MB."
        .formatted(
            seconds,
            latency.percentile(0.5),
            latency.percentile(0.99),
            latency.percentile(1),
            latency.cpuSecondsPerRound(),
            latency.megabytesAt(0.25),
            latency.megabytesAt(0.5),
            latency.megabytesAt(1));
  }

  private Launcher withEmptyLake(Services services, String topic)
      throws IOException, InterruptedException {
    Path job = folder().resolve(topic);
    Utils.delete(job.toFile());
    Files.writeString(
        Files.createDirectories(job).resolve("varve.yaml"),
        """
        source:
          kafka:
            topics: ['%s']
            properties: {bootstrap.servers: '%s'}
            registry: {url: '%s'}
        lake: {path: lake}
        """
            .formatted(topic, services.kafka().address(), services.registry().url()));
    Launcher varve = new Launcher(CHECKOUT.resolve("varve").toAbsolutePath(), job);
    varve.build();
    return varve;
  }

  private Path folder() {
    return work.toAbsolutePath().resolve("stream");
  }

  private static double ownCpuSeconds() {
    return Latency.cpuSecondsOf(ProcessHandle.current());
  }
}
