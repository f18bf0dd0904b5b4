package dev.varve.internal.command.init;

import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.command.init.definitions.Definition;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A rough description of one column's sampled values: enough to tell it from its neighbours. */
final class SampleProfile {
  /** DMS's word for NULL, where it is told to write one. */
  static final String NULL_WORD = "NULL";

  private static final Pattern DMS_TIME =
      Pattern.compile("\\d{4}-\\d\\d-\\d\\d [\\d:]{8}\\.\\d{6}");
  private static final Pattern DMS_SEQUENCE = Pattern.compile("20\\d{33}");
  private static final String DAY = "\\d{1,4}[-./ ]\\w{1,3}[-./ ]\\d{1,4}";
  private static final Pattern INSTANT =
      Pattern.compile(DAY + "[ T]\\d?\\d:.*|\\d{10}(\\d{3}){0,3}");
  private static final Pattern WHOLE = Pattern.compile("[-+]?\\d+(\\.0*)?");
  private static final Pattern NUMBER =
      Pattern.compile("(?i)[-+]?(\\d*\\.?\\d+(e[-+]?\\d+)?|nan|inf(inity)?)");
  private static final Pattern WHOLE_WITH_EXPONENT = Pattern.compile(WHOLE + "|.*\\d[eE]\\+\\d+");
  private static final Pattern PADDED = Pattern.compile("-?(0|[1-9]\\d*)\\.0{6,}");
  private static final Pattern BOOLEAN = Pattern.compile("(?i)true|false|[tf01]");
  private static final Pattern DATE = Pattern.compile(DAY);
  private static final Pattern DATE_OR_TIME = Pattern.compile(DAY + "([ T].*)?");

  private SampleProfile() {}

  static boolean isNull(String value) {
    return value.isEmpty() || value.equals(NULL_WORD);
  }

  static boolean isDmsTime(String value) {
    return DMS_TIME.matcher(value).matches();
  }

  static boolean isDmsSequence(String value) {
    return DMS_SEQUENCE.matcher(value).matches();
  }

  /** Whether a whole number has the zeros with which DMS pads one of no stated scale. */
  static boolean isPadded(String value) {
    return PADDED.matcher(value).matches();
  }

  static boolean isInstant(String value) {
    return INSTANT.matcher(value).matches();
  }

  /** The declared type if most values suit it, or a timestamp for a date that has times. */
  static Optional<Type> fit(Type declared, List<String> values) {
    List<String> filled = values.stream().filter(value -> !isNull(value)).toList();
    if (declared == Scalar.DATE && !filled.stream().allMatch(DATE.asMatchPredicate())) {
      long times = filled.stream().filter(SampleProfile::isInstant).count();
      declared = times > 0 ? Scalar.TIMESTAMP : declared;
    }
    Pattern form = form(declared);
    boolean fits =
        form == null
            || filled.stream().filter(form.asMatchPredicate()).count() * 2 >= filled.size();
    return fits ? Optional.of(declared) : Optional.empty();
  }

  private static @Nullable Pattern form(Type type) {
    if (!(type instanceof Scalar scalar)) {
      return type.equals(Definition.WHOLE_NUMBER) ? WHOLE_WITH_EXPONENT : NUMBER;
    }
    return switch (scalar) {
      case INT, LONG -> WHOLE;
      case FLOAT, DOUBLE -> NUMBER;
      case BOOLEAN -> BOOLEAN;
      case DATE, TIMESTAMP, TIMESTAMPTZ -> DATE_OR_TIME;
      default -> null;
    };
  }
}
