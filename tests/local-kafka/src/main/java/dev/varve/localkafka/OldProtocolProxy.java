package dev.varve.localkafka;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.Map;
import org.apache.kafka.common.message.ApiVersionsResponseData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.protocol.MessageUtil;

/** Makes a broker offer only those versions of its requests that have no topic ids. */
final class OldProtocolProxy implements AutoCloseable {
  private static final Map<ApiKeys, Integer> LAST_WITHOUT_IDS =
      Map.of(
          ApiKeys.METADATA,
          9,
          ApiKeys.FETCH,
          12,
          ApiKeys.OFFSET_COMMIT,
          9,
          ApiKeys.OFFSET_FETCH,
          9);

  private interface Transfer {
    void run() throws IOException;
  }

  private final ServerSocket listener = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());

  OldProtocolProxy(int brokerPort) throws IOException {
    inBackground(
        () -> {
          while (!listener.isClosed()) {
            Socket client = listener.accept();
            inBackground(() -> relay(client, brokerPort));
          }
        });
  }

  String address() {
    return "127.0.0.1:" + listener.getLocalPort();
  }

  @Override
  public void close() {
    try {
      listener.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void relay(Socket client, int brokerPort) throws IOException {
    try (client;
        Socket broker = new Socket(InetAddress.getLoopbackAddress(), brokerPort)) {
      client.setTcpNoDelay(true);
      broker.setTcpNoDelay(true);
      inBackground(
          () -> {
            try (client) {
              lowerVersions(
                  new DataInputStream(broker.getInputStream()),
                  new DataOutputStream(client.getOutputStream()));
              broker.getInputStream().transferTo(client.getOutputStream());
            }
          });
      client.getInputStream().transferTo(broker.getOutputStream());
    }
  }

  /** A connection's first answer lists the versions. */
  private static void lowerVersions(DataInputStream in, DataOutputStream out) throws IOException {
    int length = in.readInt();
    int correlationId = in.readInt();
    short version = ApiKeys.API_VERSIONS.latestVersion();
    ApiVersionsResponseData answer =
        new ApiVersionsResponseData(
            new ByteBufferAccessor(ByteBuffer.wrap(in.readNBytes(length - Integer.BYTES))),
            version);
    LAST_WITHOUT_IDS.forEach(
        (api, last) -> answer.apiKeys().find(api.id).setMaxVersion(last.shortValue()));
    answer.apiKeys().remove(answer.apiKeys().find(ApiKeys.DESCRIBE_TOPIC_PARTITIONS.id));
    byte[] body =
        MessageUtil.byteBufferToArray(MessageUtil.toByteBufferAccessor(answer, version).buffer());
    out.writeInt(Integer.BYTES + body.length);
    out.writeInt(correlationId);
    out.write(body);
  }

  private static void inBackground(Transfer transfer) {
    Thread thread =
        new Thread(
            () -> {
              try {
                transfer.run();
              } catch (IOException closed) {
                // Either side may hang up at any time.
              }
            });
    thread.setDaemon(true);
    thread.start();
  }
}
