package dev.varve.onspark;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.awaitility.Awaitility;

/**
 * A master and two workers. They have two loopback addresses, since Spark starts a speculative
 * attempt only on another host.
 */
final class Standalone implements AutoCloseable {
  private final List<Process> processes = new ArrayList<>();
  private final Installation spark;
  private final Path folder;
  private final int port;

  Standalone(Installation spark, Path folder) throws IOException {
    this.spark = spark;
    this.folder = Files.createDirectories(folder);
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
  }

  void start() throws IOException {
    Path log = launch("master.Master", "127.0.0.1", "--port", "" + port);
    Awaitility.await("the master")
        .atMost(Duration.ofMinutes(2))
        .until(() -> Files.readString(log).contains("ALIVE"));
    for (String host : List.of("127.0.0.1", "127.0.0.2")) {
      launch(
          "worker.Worker",
          host,
          "--cores",
          "1",
          "--memory",
          "1g",
          "--work-dir",
          folder + "/" + host,
          url());
    }
  }

  String url() {
    return "spark://127.0.0.1:" + port;
  }

  @CanIgnoreReturnValue
  private Path launch(String main, String host, String... arguments) throws IOException {
    ProcessBuilder command =
        spark.java(
            "-Dspark.master.rest.enabled=false",
            "-Dlog4j2.configurationFile=classpath:org/apache/spark/log4j2-defaults.properties",
            "org.apache.spark.deploy." + main,
            "--host",
            host,
            "--webui-port",
            "0");
    command.command().addAll(List.of(arguments));
    command.environment().put("SPARK_LOCAL_IP", host);
    command.environment().put("SPARK_LOCAL_DIRS", folder.toString());
    Path log = folder.resolve(main + host + ".log");
    processes.add(command.redirectErrorStream(true).redirectOutput(log.toFile()).start());
    return log;
  }

  @Override
  public void close() {
    processes.forEach(Finished::end);
    processes.forEach(process -> process.onExit().join());
  }
}
