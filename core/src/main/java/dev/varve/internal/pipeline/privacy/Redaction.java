package dev.varve.internal.pipeline.privacy;

import static dev.varve.internal.base.sql.Sql.literal;
import static dev.varve.internal.base.sql.Sql.number;
import static java.util.Objects.requireNonNull;

import dev.varve.internal.base.schema.Conversion;
import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.HashedText;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.base.sql.KeyedHash;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.config.FieldRule;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * SQL for a value without the parts that a rule drops, and with the hash of those that it hashes.
 */
record Redaction(@Nullable KeyedHash hash, Steps steps) {
  /** A value with its type. */
  record Typed(Sql value, Type type) {}

  /** Empty if nothing of the value stays. */
  Optional<Typed> of(FieldRule rule, Typed given) {
    return of(rule, given, 0);
  }

  Sql hashOf(Sql text) {
    return requireNonNull(hash).of(text);
  }

  private Optional<Typed> of(FieldRule rule, Typed given, int depth) {
    Sql value = given.value();
    Type type = given.type();
    FieldRule.Action action = rule.action();
    if (action == FieldRule.Action.DROP) {
      return Optional.empty();
    }
    if (action == FieldRule.Action.HASH) {
      return Optional.of(new Typed(hashOf(HashedText.of(value, type)), Scalar.STRING));
    }
    if (!rule.mayAlterMembers() || type == Scalar.UNKNOWN) {
      return Optional.of(given);
    }
    if (type instanceof Type.Struct struct) {
      return ofStruct(rule, value, struct, depth);
    }
    if (type instanceof Type.ListOf list) {
      Sql item = Sql.of("element%s", number(depth));
      Typed own = new Typed(item, list.element());
      return of(rule, own, depth + 1)
          .map(
              element ->
                  element.equals(own)
                      ? given
                      : new Typed(
                          Sql.of("list_transform(%s, lambda %s: %s)", value, item, element.value()),
                          new Type.ListOf(element.type())));
    }
    if (type instanceof Type.MapOf map) {
      // Its names are in its values, as in JSON. Any entry may become a hash, and so text.
      Type result = rule.mayHashMembers() ? new Type.MapOf(map.key(), Scalar.STRING) : map;
      Sql json = ofJson(rule, Conversion.toText(value, type));
      return Optional.of(new Typed(Conversion.fromWrittenText(json, result), result));
    }
    if (type == Scalar.STRING) {
      return Optional.of(new Typed(ofJson(rule, value), type));
    }
    return action == FieldRule.Action.KEEP ? Optional.of(given) : Optional.empty();
  }

  private Optional<Typed> ofStruct(FieldRule rule, Sql value, Type.Struct struct, int depth) {
    List<Field> fields = new ArrayList<>();
    List<Sql> members = new ArrayList<>();
    boolean same = true;
    for (Field field : struct.fields()) {
      Typed own =
          new Typed(Sql.of("struct_extract(%s, %s)", value, literal(field.name())), field.type());
      Optional<Typed> kept = of(rule.member(field.name()), own, depth);
      same &= kept.equals(Optional.of(own));
      kept.ifPresent(
          member -> {
            fields.add(new Field(field.name(), member.type()));
            members.add(Sql.of("%s: %s", literal(field.name()), member.value()));
          });
    }
    if (same) {
      return Optional.of(new Typed(value, struct));
    }
    return fields.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new Typed(
                Sql.of("CASE WHEN %s IS NOT NULL THEN {%s} END", value, Sql.list(members)),
                new Type.Struct(fields)));
  }

  /** Text may hold JSON. Only such text is worth a call into Java. */
  private Sql ofJson(FieldRule rule, Sql text) {
    return Sql.of(
        "CASE WHEN regexp_matches(%s, %s) THEN %s ELSE %s END",
        text,
        literal(JsonRedaction.START),
        TextFunction.of("json", rule, hash, new JsonRedaction(rule, hash), steps).call(text),
        rule.action() == FieldRule.Action.KEEP ? text : Sql.NULL);
  }
}
