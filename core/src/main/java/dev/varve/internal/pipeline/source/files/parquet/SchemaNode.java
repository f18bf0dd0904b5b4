package dev.varve.internal.pipeline.source.files.parquet;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;

/** A column of a Parquet file with its members, or the whole schema. */
record SchemaNode(SchemaElement element, List<SchemaNode> members) {
  /** Each list takes two levels, so this leaves room for the deepest type that a table can have. */
  private static final int MOST_LEVELS = 200;

  private static final Pattern UNION_BRANCH = Pattern.compile("member\\d+");

  /** What a node's values are. */
  enum Kind {
    SCALAR,
    STRUCT,
    LIST,
    MAP,
    /** One of Avro's, of which one branch has the value. */
    UNION
  }

  /** Takes a schema that is listed depth first from its root. */
  static SchemaNode of(List<SchemaElement> schema) throws IOException {
    return next(schema.iterator(), 0);
  }

  private static SchemaNode next(Iterator<SchemaElement> elements, int level) throws IOException {
    if (!elements.hasNext() || level > MOST_LEVELS) {
      throw new IOException("its schema is damaged, or nested too deeply");
    }
    SchemaElement element = elements.next();
    List<SchemaNode> members = new ArrayList<>();
    for (int i = 0; i < element.getNum_children(); i++) {
      members.add(next(elements, level + 1));
    }
    return new SchemaNode(element, members);
  }

  String name() {
    return element.getName();
  }

  boolean isRepeated() {
    return element.getRepetition_type() == FieldRepetitionType.REPEATED;
  }

  Kind kind() {
    if (members.isEmpty()) {
      return Kind.SCALAR;
    }
    if (members.size() == 1 && entry().isRepeated()) {
      if (is(ConvertedType.LIST) || logical().isSetLIST()) {
        return Kind.LIST;
      }
      if ((is(ConvertedType.MAP) || is(ConvertedType.MAP_KEY_VALUE) || logical().isSetMAP())
          && entry().members.size() == 2) {
        return Kind.MAP;
      }
    }
    return members.stream().allMatch(member -> UNION_BRANCH.matcher(member.name()).matches())
        ? Kind.UNION
        : Kind.STRUCT;
  }

  /** The repeated member of a list or a map. */
  SchemaNode entry() {
    return members.get(0);
  }

  /** Whether a list's entries are its items, as in the older layouts, and do not wrap them. */
  boolean hasBareItems() {
    return entry().members.size() != 1
        || entry().name().equals("array")
        || entry().name().equals(name() + "_tuple");
  }

  boolean is(ConvertedType type) {
    return element.getConverted_type() == type;
  }

  LogicalType logical() {
    return element.isSetLogicalType() ? element.getLogicalType() : new LogicalType();
  }

  /** The layout alone, which is all that the assembly of records needs. */
  MessageType layout() {
    return new MessageType(name(), memberTypes());
  }

  private List<Type> memberTypes() {
    return members.stream().map(SchemaNode::type).toList();
  }

  private Type type() {
    Type.Repetition repetition = Type.Repetition.valueOf(element.getRepetition_type().name());
    if (!members.isEmpty()) {
      return new GroupType(repetition, name(), memberTypes());
    }
    String stored = element.getType().name();
    return new PrimitiveType(
        repetition,
        stored.equals("BYTE_ARRAY") ? PrimitiveTypeName.BINARY : PrimitiveTypeName.valueOf(stored),
        element.getType_length(),
        name());
  }
}
