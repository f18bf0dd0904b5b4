package dev.varve.benchmark.report;

import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;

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

  public String title() {
    return "%d %s cores, %d GB, Java %s".formatted(cores, architecture, gigabytes, java);
  }
}
