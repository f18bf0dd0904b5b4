package dev.varve.internal.base.schema;

import dev.varve.internal.base.schema.Type.Decimal;
import dev.varve.internal.base.schema.Type.ListOf;
import dev.varve.internal.base.schema.Type.MapOf;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.base.schema.Type.Struct;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;

/** The narrowest type that holds the values of two types exactly. */
public final class Widening {
  private static final int INT_DIGITS = 10;
  public static final int LONG_DIGITS = 19;

  private Widening() {}

  /** The wider type, with text wherever, at any depth, nothing else holds both. */
  public static Type orText(Type one, Type other) {
    if (one instanceof Struct a && other instanceof Struct b) {
      List<Field> fields = new ArrayList<>();
      for (Field field : a.fields()) {
        Type type =
            b.field(field.name()).map(f -> orText(field.type(), f.type())).orElse(field.type());
        fields.add(new Field(field.name(), type));
      }
      b.fields().stream().filter(field -> a.field(field.name()).isEmpty()).forEach(fields::add);
      return new Struct(fields);
    }
    if (one instanceof ListOf a && other instanceof ListOf b) {
      return new ListOf(orText(a.element(), b.element()));
    }
    if (one instanceof MapOf a && other instanceof MapOf b) {
      return new MapOf(orText(a.key(), b.key()), orText(a.value(), b.value()));
    }
    return flat(one, other).orElse(Scalar.STRING);
  }

  /** Whether a type holds all values of another. The order of a struct's members is no matter. */
  public static boolean isWithin(Type type, Type wider) {
    return orText(wider, type).equals(wider);
  }

  /** The type for numbers without a declared one. It leaves room for any long, where it can. */
  public static Type forDigits(int wholeDigits, int scale) {
    return Decimal.holding(Math.max(LONG_DIGITS, wholeDigits), scale)
        .or(() -> Decimal.holding(wholeDigits, scale))
        .orElse(Scalar.STRING);
  }

  /** Whether, at some depth, only text holds both. */
  public static boolean conflict(Type one, Type other) {
    if (one instanceof Struct a && other instanceof Struct b) {
      return a.fields().stream()
          .anyMatch(f -> b.field(f.name()).filter(g -> conflict(f.type(), g.type())).isPresent());
    }
    if (one instanceof ListOf a && other instanceof ListOf b) {
      return conflict(a.element(), b.element());
    }
    if (one instanceof MapOf a && other instanceof MapOf b) {
      return conflict(a.key(), b.key()) || conflict(a.value(), b.value());
    }
    return flat(one, other).isEmpty();
  }

  /**
   * Whether files written with one type can be read as another as they are: nested fields are only
   * added, and each other step passes the given test.
   */
  public static boolean extendsTo(Type from, Type to, BiPredicate<Type, Type> step) {
    if (from instanceof Struct a && to instanceof Struct b) {
      return a.fields().stream()
          .allMatch(
              f -> b.field(f.name()).filter(g -> extendsTo(f.type(), g.type(), step)).isPresent());
    }
    if (from instanceof ListOf a && to instanceof ListOf b) {
      return extendsTo(a.element(), b.element(), step);
    }
    if (from instanceof MapOf a && to instanceof MapOf b) {
      return a.key().equals(b.key()) && extendsTo(a.value(), b.value(), step);
    }
    return from.equals(to) || step.test(from, to);
  }

  /** Whether every value is spelt the same in both types, as 7 is in int and long. */
  public static boolean keepsSpelling(Type from, Type to) {
    return from.equals(to)
        || (from == Scalar.INT && to == Scalar.LONG)
        || (from instanceof Decimal a
            && to instanceof Decimal b
            && a.scale() == b.scale()
            && a.precision() <= b.precision());
  }

  private static Optional<Type> flat(Type one, Type other) {
    if (one.equals(other) || other == Scalar.UNKNOWN) {
      return Optional.of(one);
    }
    if (one == Scalar.UNKNOWN) {
      return Optional.of(other);
    }
    Set<Type> pair = Set.of(one, other);
    if (pair.equals(Set.of(Scalar.INT, Scalar.LONG))) {
      return Optional.of(Scalar.LONG);
    }
    if (Set.<Type>of(Scalar.INT, Scalar.FLOAT, Scalar.DOUBLE).containsAll(pair)) {
      return Optional.of(Scalar.DOUBLE);
    }
    if (pair.equals(Set.of(Scalar.DATE, Scalar.TIMESTAMP))) {
      return Optional.of(Scalar.TIMESTAMP);
    }
    if (asDecimal(one) instanceof Decimal a && asDecimal(other) instanceof Decimal b) {
      return Decimal.holding(
          Math.max(a.wholeDigits(), b.wholeDigits()), Math.max(a.scale(), b.scale()));
    }
    return Optional.empty();
  }

  private static Type asDecimal(Type type) {
    if (type == Scalar.INT) {
      return new Decimal(INT_DIGITS, 0);
    }
    return type == Scalar.LONG ? new Decimal(LONG_DIGITS, 0) : type;
  }
}
