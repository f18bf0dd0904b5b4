package dev.varve.kafka.protobuf;

import java.util.Map;

/** The type of a field's values. */
sealed interface ProtoType permits ScalarType, ProtoType.EnumType, MessageType {
  record EnumType(Map<Integer, String> names) implements ProtoType {}
}
