package dev.varve.aws;

import dev.varve.internal.base.store.Location;
import dev.varve.internal.base.store.StoreEvents;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.sqs.SqsClient;
import software.amazon.awssdk.services.sqs.model.DeleteMessageBatchRequestEntry;
import software.amazon.awssdk.services.sqs.model.Message;

/**
 * S3's events, from an SQS queue. A message is deleted as soon as it is read: it is only a hint,
 * and a run that starts afresh lists everything.
 */
final class SqsEvents implements StoreEvents {
  private static final int MESSAGES_PER_REQUEST = 10;
  private static final int MOST_REQUESTS = 1000;

  /** Without any wait, SQS asks only some of its servers, and may miss messages. */
  private static final int WAIT_SECONDS = 1;

  private final SqsClient sqs = Clients.build(SqsClient.builder());
  private final String queue;

  /** Outlasts a call that fails, since the messages that it read are gone. */
  private final Set<Location> files = new HashSet<>();

  SqsEvents(String queue) {
    this.queue = queue;
  }

  @Override
  public Set<Location> take() throws IOException {
    try {
      int requests = 0;
      while (receive() && requests < MOST_REQUESTS) {
        requests++;
      }
    } catch (SdkException e) {
      throw new IOException(e);
    }
    Set<Location> taken = Set.copyOf(files);
    files.clear();
    return taken;
  }

  @Override
  public void close() {
    sqs.close();
  }

  /** Returns whether more may be waiting. A steady trickle must not keep a round from starting. */
  private boolean receive() {
    long start = System.currentTimeMillis();
    List<Message> messages =
        sqs.receiveMessage(
                request ->
                    request
                        .queueUrl(queue)
                        .maxNumberOfMessages(MESSAGES_PER_REQUEST)
                        .waitTimeSeconds(WAIT_SECONDS))
            .messages();
    if (messages.isEmpty()) {
      return false;
    }
    boolean waited =
        System.currentTimeMillis() - start > TimeUnit.SECONDS.toMillis(WAIT_SECONDS) / 10;
    List<DeleteMessageBatchRequestEntry> read = new ArrayList<>();
    for (Message message : messages) {
      files.addAll(S3Events.files(message.body()));
      read.add(
          DeleteMessageBatchRequestEntry.builder()
              .id(String.valueOf(read.size()))
              .receiptHandle(message.receiptHandle())
              .build());
    }
    // One that is not deleted comes again, which does no harm.
    sqs.deleteMessageBatch(request -> request.queueUrl(queue).entries(read));
    return messages.size() == MESSAGES_PER_REQUEST || !waited;
  }
}
