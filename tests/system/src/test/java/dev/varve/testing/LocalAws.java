package dev.varve.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.awaitility.Awaitility;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.glue.GlueClient;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.sqs.SqsClient;

/**
 * S3, Glue and SQS, played by moto on loopback. Once it has started, every AWS client that this JVM
 * builds goes to it, through a {@link Gateway}. Tests share it, and keep apart by their names.
 */
public final class LocalAws {
  private static LocalAws running;

  private final AtomicInteger names = new AtomicInteger();
  private final Gateway gateway;
  private final S3Client s3;
  private final GlueClient glue;
  private final SqsClient sqs;

  private LocalAws(String python) throws IOException {
    int port;
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    ProcessBuilder command =
        new ProcessBuilder(python, "-m", "moto.server", "-H", "127.0.0.1", "-p", "" + port);
    // With short pages, code that reads only the first one fails.
    command.environment().put("MOTO_S3_DEFAULT_MAX_KEYS", "20");
    Process moto =
        command
            .redirectErrorStream(true)
            .redirectOutput(Path.of("target", "moto.log").toFile())
            .start();
    Runtime.getRuntime().addShutdownHook(new Thread(moto::destroyForcibly));
    Awaitility.await("moto")
        .atMost(Duration.ofMinutes(2))
        .ignoreExceptions()
        .untilAsserted(() -> new Socket(InetAddress.getLoopbackAddress(), port).close());
    URI direct = URI.create("http://127.0.0.1:" + port);
    System.setProperty("aws.region", "us-east-1");
    System.setProperty("aws.accessKeyId", "test");
    System.setProperty("aws.secretAccessKey", "test");
    System.setProperty("aws.disableEc2Metadata", "true");
    s3 = S3Client.builder().endpointOverride(direct).forcePathStyle(true).build();
    glue = GlueClient.builder().endpointOverride(direct).build();
    sqs = SqsClient.builder().endpointOverride(direct).build();
    gateway = new Gateway(direct, glue);
    System.setProperty("aws.endpointUrl", gateway.address());
  }

  /** Starts it if need be. Without moto the test is skipped, but under CI it fails. */
  public static synchronized LocalAws get() {
    if (running == null) {
      String python = Installed.variable("MOTO_PYTHON", "install-moto");
      try {
        running = new LocalAws(python);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return running;
  }

  /** A name that no other test has, fit for a bucket, a queue or a namespace. */
  public String newName() {
    return "t" + names.incrementAndGet() + "x";
  }

  public String newBucket() {
    String name = "bucket-" + newName();
    s3.createBucket(request -> request.bucket(name));
    return name;
  }

  public void put(String bucket, String key, String text) {
    s3.putObject(request -> request.bucket(bucket).key(key), RequestBody.fromString(text));
  }

  public Gateway gateway() {
    return gateway;
  }

  /** The test's own clients pass the gateway by. */
  public S3Client s3() {
    return s3;
  }

  public GlueClient glue() {
    return glue;
  }

  public SqsClient sqs() {
    return sqs;
  }
}
