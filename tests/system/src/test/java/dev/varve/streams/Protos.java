package dev.varve.streams;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.DescriptorProtos.FileDescriptorProto;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.DescriptorValidationException;
import com.google.protobuf.Descriptors.FileDescriptor;
import com.google.protobuf.DynamicMessage;
import com.google.protobuf.TextFormat;
import com.squareup.wire.schema.ErrorCollector;
import com.squareup.wire.schema.Linker;
import com.squareup.wire.schema.Loader;
import com.squareup.wire.schema.Location;
import com.squareup.wire.schema.ProtoFile;
import com.squareup.wire.schema.Schema;
import com.squareup.wire.schema.internal.SchemaEncoder;
import com.squareup.wire.schema.internal.parser.ProtoParser;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Writes the messages of a .proto file with Google's library. */
final class Protos {
  private static final String MAIN = "main.proto";

  private static final String CONFLUENT_DECIMAL =
      """
      syntax = "proto3"; package confluent.type;
      message Decimal { bytes value = 1; uint32 precision = 2; int32 scale = 3; }
      """;

  private record Texts(Map<String, String> byPath) implements Loader {
    @Override
    public ProtoFile load(String path) {
      try (InputStream bundled = Protos.class.getResourceAsStream("/" + path)) {
        // Options do not change the data, and the linker refuses those of Confluent's converter.
        String text =
            byPath.containsKey(path)
                ? byPath
                    .get(path)
                    .replaceAll("(?s) \\[[(d].*?];", ";")
                    .replace("import \"confluent/meta.proto\";", "")
                : new String(bundled.readAllBytes(), UTF_8);
        return ProtoFile.Companion.get(ProtoParser.Companion.parse(Location.get(path), text));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @Override
    public Loader withErrors(ErrorCollector errors) {
      return this;
    }
  }

  private final FileDescriptor file;

  Protos(String text, Map<String, String> imported) {
    Map<String, String> byPath = new HashMap<>(imported);
    byPath.put("confluent/type/decimal.proto", CONFLUENT_DECIMAL);
    byPath.put(MAIN, text);
    Texts texts = new Texts(byPath);
    file =
        describe(
            new Linker(texts, new ErrorCollector(), true, true).link(List.of(texts.load(MAIN))),
            MAIN);
  }

  /**
   * @param type within the file's package, such as {@code Outer.Inner}
   */
  DynamicMessage message(String type, String inTextFormat) {
    Descriptor descriptor = null;
    for (String name : type.split("\\.", -1)) {
      descriptor =
          descriptor == null
              ? file.findMessageTypeByName(name)
              : descriptor.findNestedTypeByName(name);
    }
    DynamicMessage.Builder message = DynamicMessage.newBuilder(descriptor);
    try {
      TextFormat.merge(inTextFormat, message);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return message.build();
  }

  private static FileDescriptor describe(Schema schema, String path) {
    ProtoFile file = schema.protoFile(path);
    try {
      return FileDescriptor.buildFrom(
          FileDescriptorProto.parseFrom(new SchemaEncoder(schema).encode(file).toByteArray()),
          file.getImports().stream()
              .map(other -> describe(schema, other))
              .toArray(FileDescriptor[]::new));
    } catch (IOException | DescriptorValidationException e) {
      throw new AssertionError(e);
    }
  }
}
