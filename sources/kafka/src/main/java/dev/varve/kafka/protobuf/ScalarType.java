package dev.varve.kafka.protobuf;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.WireFormat;
import dev.varve.internal.pipeline.source.events.json.ExactJson;
import java.io.IOException;
import java.math.BigInteger;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** Protobuf's scalar types, each with the type that Kafka Connect has for it. */
enum ScalarType implements ProtoType {
  DOUBLE("double"),
  FLOAT("float"),
  INT32("int32"),
  SINT32("int32"),
  SFIXED32("int32"),
  UINT32("int64"),
  FIXED32("int64"),
  INT64("int64"),
  SINT64("int64"),
  SFIXED64("int64"),
  UINT64("bytes"),
  FIXED64("bytes"),
  BOOL("boolean"),
  STRING("string"),
  BYTES("bytes");

  private static final JsonNodeFactory NODES = ExactJson.MAPPER.getNodeFactory();
  private static final int UNSIGNED_DIGITS = 20;

  private final String connectType;
  private final int wireType;

  ScalarType(String connectType) {
    this.connectType = connectType;
    this.wireType = WireFormat.FieldType.valueOf(name()).getWireType();
  }

  static Optional<ScalarType> named(String name) {
    return Stream.of(values())
        .filter(type -> type.name().toLowerCase(Locale.ROOT).equals(name))
        .findFirst();
  }

  int wireType() {
    return wireType;
  }

  ObjectNode connectSchema() {
    return this == UINT64 || this == FIXED64
        ? KnownTypes.decimal(String.valueOf(UNSIGNED_DIGITS), "0")
        : NODES.objectNode().put("type", connectType);
  }

  JsonNode read(CodedInputStream in) throws IOException {
    return switch (this) {
      case DOUBLE -> NODES.numberNode(in.readDouble());
      case FLOAT -> NODES.numberNode(in.readFloat());
      case INT32 -> NODES.numberNode((long) in.readInt32());
      case SINT32 -> NODES.numberNode((long) in.readSInt32());
      case SFIXED32 -> NODES.numberNode((long) in.readSFixed32());
      case UINT32 -> NODES.numberNode(Integer.toUnsignedLong(in.readUInt32()));
      case FIXED32 -> NODES.numberNode(Integer.toUnsignedLong(in.readFixed32()));
      case INT64 -> NODES.numberNode(in.readInt64());
      case SINT64 -> NODES.numberNode(in.readSInt64());
      case SFIXED64 -> NODES.numberNode(in.readSFixed64());
      case UINT64 -> unsigned(in.readUInt64());
      case FIXED64 -> unsigned(in.readFixed64());
      case BOOL -> NODES.booleanNode(in.readBool());
      case STRING -> NODES.textNode(in.readStringRequireUtf8());
      case BYTES -> NODES.binaryNode(in.readByteArray());
    };
  }

  /** The value that proto3 does not write. */
  JsonNode zero() {
    return switch (this) {
      case DOUBLE -> NODES.numberNode(0d);
      case FLOAT -> NODES.numberNode(0f);
      case BOOL -> NODES.booleanNode(false);
      case STRING -> NODES.textNode("");
      case BYTES -> NODES.binaryNode(new byte[0]);
      default -> NODES.numberNode(0L);
    };
  }

  private static JsonNode unsigned(long bits) {
    return NODES.numberNode(new BigInteger(Long.toUnsignedString(bits)));
  }
}
