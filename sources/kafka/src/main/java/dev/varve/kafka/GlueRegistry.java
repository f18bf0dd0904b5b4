package dev.varve.kafka;

import dev.varve.aws.GlueSchemas;
import dev.varve.internal.config.SettingsNode;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** AWS Glue's schema registry. A version's id is unique, so no registry has to be named. */
final class GlueRegistry implements Registry.Api {
  private final GlueSchemas glue;

  GlueRegistry(SettingsNode node) {
    for (String login : List.of("user", "password", "token")) {
      if (node.get(login).isSet()) {
        throw node.get(login)
            .wrong("is not for AWS Glue, which takes the credentials of the AWS command line");
      }
    }
    this.glue = new GlueSchemas(node.get("region").text(), Registry.url(node));
  }

  @Override
  public SchemaText fetch(SchemaId id, Retry retry) {
    GlueSchemas.Version version =
        retry
            .until(() -> find(id.uuid()))
            .orElseThrow(
                () -> new Registry.UnknownSchema("%s has no schema %s".formatted(this, id.path())));
    return new SchemaText(
        SchemaText.Format.named(version.format()), version.definition(), List.of());
  }

  @Override
  public void close() {
    glue.close();
  }

  @Override
  public String toString() {
    return "AWS Glue's registry";
  }

  private Optional<GlueSchemas.Version> find(UUID id) {
    try {
      return glue.find(id);
    } catch (IOException e) {
      throw new Retry.Outage("%s does not answer (%s)".formatted(this, e.getMessage()));
    }
  }
}
