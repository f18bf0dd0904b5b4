package dev.varve.aws;

import static java.util.Objects.requireNonNullElse;

import dev.varve.VarveException;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.glue.GlueClient;
import software.amazon.awssdk.services.glue.GlueClientBuilder;
import software.amazon.awssdk.services.glue.model.EntityNotFoundException;
import software.amazon.awssdk.services.glue.model.GetSchemaVersionResponse;

/** Reads schemas from Glue's schema registry. It connects when it is first asked. */
public final class GlueSchemas implements AutoCloseable {
  private static final Duration TIMEOUT = Duration.ofSeconds(10);
  private static final int SERVER_ERROR = 500;

  /** A schema, whose format is AVRO, JSON or PROTOBUF. */
  public record Version(String format, String definition) {}

  private final Optional<String> region;
  private final Optional<String> endpoint;
  private @Nullable GlueClient client;

  public GlueSchemas(Optional<String> region, Optional<String> endpoint) {
    this.region = region;
    this.endpoint = endpoint;
  }

  /**
   * Empty if Glue has no such version.
   *
   * @throws IOException if it may work later
   */
  public Optional<Version> find(UUID id) throws IOException {
    try {
      GetSchemaVersionResponse answer =
          client()
              .getSchemaVersion(
                  request ->
                      request
                          .schemaVersionId(id.toString())
                          .overrideConfiguration(call -> call.apiCallTimeout(TIMEOUT)));
      return Optional.of(new Version(answer.dataFormatAsString(), answer.schemaDefinition()));
    } catch (EntityNotFoundException e) {
      return Optional.empty();
    } catch (AwsServiceException e) {
      if (e.statusCode() >= SERVER_ERROR || e.isThrottlingException()) {
        throw new IOException(VarveException.describe(e));
      }
      // AWS's own text may quote the signed request, with its session token.
      throw VarveException.external(
          "AWS Glue's registry refuses Varve (%s). Check the credentials, and allow them"
              + " glue:GetSchemaVersion on the resource *.",
          requireNonNullElse(e.awsErrorDetails().errorCode(), "HTTP " + e.statusCode()));
    } catch (SdkException e) {
      throw new IOException(VarveException.describe(e));
    }
  }

  @Override
  public synchronized void close() {
    if (client != null) {
      client.close();
    }
  }

  private synchronized GlueClient client() {
    if (client == null) {
      GlueClientBuilder builder = GlueClient.builder();
      region.map(Region::of).ifPresent(builder::region);
      endpoint.map(URI::create).ifPresent(builder::endpointOverride);
      client = Clients.build(builder);
    }
    return client;
  }
}
