package dev.varve.kafka.protobuf;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.google.protobuf.CodedInputStream;
import com.squareup.wire.Syntax;
import com.squareup.wire.schema.Field.Label;
import com.squareup.wire.schema.Location;
import com.squareup.wire.schema.internal.parser.EnumElement;
import com.squareup.wire.schema.internal.parser.FieldElement;
import com.squareup.wire.schema.internal.parser.MessageElement;
import com.squareup.wire.schema.internal.parser.OptionElement;
import com.squareup.wire.schema.internal.parser.ProtoFileElement;
import com.squareup.wire.schema.internal.parser.ProtoParser;
import com.squareup.wire.schema.internal.parser.TypeElement;
import dev.varve.kafka.protobuf.MessageType.Presence;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/**
 * The messages of a .proto file. Wire parses it, but the names are resolved here: Wire's and
 * Google's linkers refuse what Connect's converters register, such as defaults in proto3.
 */
public final class ProtobufSchema {
  private static final Pattern MAP = Pattern.compile("map<\\s*(\\S+?)\\s*,\\s*(\\S+?)\\s*>");

  private final ProtoFileElement file;
  private final Map<String, TypeElement> declared = new HashMap<>();
  private final Map<String, ProtoType> types = new HashMap<>();

  /** The file's own messages by name, with those that Protobuf makes up for the entries of maps. */
  private final NavigableMap<String, MessageType> own = new TreeMap<>();

  private final List<MessageType> sorted;
  private boolean marksNulls;

  /**
   * Parses a file.
   *
   * @param imported the files that it refers to
   * @throws IllegalStateException if a file cannot be parsed, or lacks a type
   */
  public ProtobufSchema(String text, List<String> imported) {
    Set<String> bundled = new HashSet<>();
    Stream.concat(KnownTypes.FILES.stream(), imported.stream())
        .forEach(other -> declare(other, bundled));
    file = declare(text, bundled);
    marksNulls = file.getSyntax() != Syntax.PROTO_3;
    linkOwn(scopeOf(file), file.getTypes());
    sorted = List.copyOf(own.values());
  }

  /** Whether its writer has a way to send NULL: a field that is optional, or a wrapper. */
  boolean marksNulls() {
    return marksNulls;
  }

  /** By Confluent's way: each index counts the messages within the one before. */
  public Optional<MessageType> byIndexes(List<Integer> indexes) {
    String name = scopeOf(file);
    List<TypeElement> within = file.getTypes();
    for (int index : indexes) {
      List<TypeElement> messages =
          within.stream().filter(MessageElement.class::isInstance).toList();
      if (index < 0 || index >= messages.size()) {
        return Optional.empty();
      }
      name = qualified(name, messages.get(index).getName());
      within = messages.get(index).getNestedTypes();
    }
    return Optional.ofNullable(own.get(name));
  }

  /** By Glue's way: the index among all of the file's messages, in the order of their names. */
  public Optional<MessageType> bySortedIndex(int index) {
    return index < 0 || index >= sorted.size() ? Optional.empty() : Optional.of(sorted.get(index));
  }

  /** By Apicurio's way: the name of a message at the top of the file. */
  public Optional<MessageType> byName(String name) {
    return Optional.ofNullable(own.get(qualified(scopeOf(file), name)));
  }

  private ProtoFileElement declare(String text, Set<String> bundled) {
    ProtoFileElement parsed = ProtoParser.Companion.parse(Location.get(""), text);
    Stream.concat(parsed.getImports().stream(), parsed.getPublicImports().stream())
        .filter(path -> path.matches("google/protobuf/\\w+\\.proto") && bundled.add(path))
        .forEach(path -> bundledFile(path).ifPresent(other -> declare(other, bundled)));
    declare(scopeOf(parsed), parsed.getTypes());
    return parsed;
  }

  private void declare(String scope, List<TypeElement> elements) {
    for (TypeElement element : elements) {
      declared.put(qualified(scope, element.getName()), element);
      declare(qualified(scope, element.getName()), element.getNestedTypes());
    }
  }

  private void linkOwn(String scope, List<TypeElement> elements) {
    for (TypeElement element : elements) {
      String name = qualified(scope, element.getName());
      if (link(name) instanceof MessageType message) {
        own.put(name, message);
        for (MessageType.Field field : message.fields()) {
          if (field.type() instanceof MessageType entry && !declared.containsKey(entry.name())) {
            own.put(entry.name(), entry);
          }
        }
        linkOwn(name, element.getNestedTypes());
      }
    }
  }

  private ProtoType link(String name) {
    ProtoType known = types.get(name);
    if (known != null) {
      return known;
    }
    if (declared.get(name) instanceof EnumElement constants) {
      Map<Integer, String> names = new HashMap<>();
      constants
          .getConstants()
          .forEach(constant -> names.putIfAbsent(constant.getTag(), constant.getName()));
      return new ProtoType.EnumType(names);
    }
    MessageElement element = (MessageElement) requireNonNull(declared.get(name));
    MessageType message = new MessageType(name);
    types.put(name, message);
    Stream.concat(
            element.getFields().stream(),
            element.getOneOfs().stream().flatMap(oneOf -> oneOf.getFields().stream()))
        // Converters number the columns in order, but a registry may print optional ones last.
        .sorted(Comparator.comparingInt(FieldElement::getTag))
        .forEach(field -> addField(message, field, !element.getFields().contains(field)));
    // This is how some registries spell an optional field.
    marksNulls |= element.getOneOfs().stream().anyMatch(oneOf -> oneOf.getName().startsWith("_"));
    return message;
  }

  private void addField(MessageType message, FieldElement field, boolean inOneOf) {
    Matcher map = MAP.matcher(field.getType());
    if (map.matches()) {
      MessageType entry = new MessageType(qualified(message.name(), entryName(field.getName())));
      ProtoType values = resolve(message.name(), map.group(2));
      entry.add("key", 1, resolve(message.name(), map.group(1)), Presence.IMPLICIT, Map.of());
      entry.add(
          "value",
          2,
          values,
          values instanceof MessageType ? Presence.EXPLICIT : Presence.IMPLICIT,
          Map.of());
      message.add(field.getName(), field.getTag(), entry, Presence.REPEATED, Map.of());
      return;
    }
    ProtoType type = resolve(message.name(), field.getType());
    Label label = field.getLabel();
    marksNulls |=
        label == Label.OPTIONAL
            || (type instanceof MessageType value && value.known() == KnownTypes.WRAPPER);
    Presence presence =
        label == Label.REPEATED
            ? Presence.REPEATED
            : label != null || inOneOf || type instanceof MessageType
                ? Presence.EXPLICIT
                : Presence.IMPLICIT;
    message.add(field.getName(), field.getTag(), type, presence, parameters(field));
  }

  /** A name is looked for from the innermost scope outwards. */
  private ProtoType resolve(String from, String name) {
    Optional<ScalarType> scalar = ScalarType.named(name);
    if (scalar.isPresent()) {
      return scalar.get();
    }
    for (String scope = name.startsWith(".") ? "" : from;
        ;
        scope = scope.substring(0, Math.max(0, scope.lastIndexOf('.')))) {
      String whole = qualified(scope, name.replaceFirst("^\\.", ""));
      if (declared.containsKey(whole)) {
        return link(whole);
      }
      if (scope.isEmpty()) {
        throw new IllegalStateException("neither it nor its references define the type " + name);
      }
    }
  }

  private static Map<String, String> parameters(FieldElement field) {
    Map<String, String> parameters = new HashMap<>();
    for (OptionElement option : field.getOptions()) {
      if (option.getName().endsWith("confluent.field_meta")
          && option.getValue() instanceof Map<?, ?> meta) {
        Object given = meta.get("params");
        for (Object pair :
            given instanceof List<?> several ? several : Collections.singletonList(given)) {
          if (pair instanceof Map<?, ?> entry) {
            parameters.put(String.valueOf(entry.get("key")), String.valueOf(entry.get("value")));
          }
        }
      }
    }
    return parameters;
  }

  private static String entryName(String field) {
    return Stream.of(field.split("_", -1))
        .map(StringUtils::capitalize)
        .collect(joining("", "", "Entry"));
  }

  private static Optional<String> bundledFile(String path) {
    try (InputStream in = CodedInputStream.class.getResourceAsStream("/" + path)) {
      return in == null ? Optional.empty() : Optional.of(new String(in.readAllBytes(), UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String scopeOf(ProtoFileElement file) {
    return requireNonNullElse(file.getPackageName(), "");
  }

  private static String qualified(String scope, String name) {
    return scope.isEmpty() ? name : scope + "." + name;
  }
}
