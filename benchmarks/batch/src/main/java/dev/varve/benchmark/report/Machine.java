package dev.varve.benchmark.report;

import static java.util.stream.Collectors.joining;

import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.util.stream.Stream;

/** Where a trial ran. */
public record Machine(int cores, String architecture, long gigabytes, String java) {
  public static Machine current() {
    long memory =
        ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
    return new Machine(
        Runtime.getRuntime().availableProcessors(),
        System.getProperty("os.arch"),
        (long) Math.ceil(memory / (double) (1L << 30)),
        System.getProperty("java.version"));
  }

  /** A paragraph for each of the machines. */
  public static String measuredOn(Stream<Machine> machines) {
    return machines
        .distinct()
        .map(machine -> "Measured on " + machine.title() + ".\n\n")
        .collect(joining());
  }

  public String title() {
    return "%d %s cores, %d GB, Java %s".formatted(cores, architecture, gigabytes, java);
  }
}
