package dev.varve.internal.pipeline.source;

import static dev.varve.internal.base.sql.Sql.literal;

import dev.varve.internal.base.sql.Sql;

/**
 * Takes out of a decoder's reason what it quotes, which may be any part of the input. A reason puts
 * input between quotes, and a library's own words after "it ...: ".
 */
public final class Quotations {
  private static final String DETAIL = "(?s)^(it [^'\":]*): .*";
  private static final String QUOTED = "(?s)(^|[ (])['\"].*['\"]";

  private Quotations() {}

  public static String removedFrom(String reason) {
    return reason.replaceFirst(DETAIL, "$1").replaceFirst(QUOTED, "$1'...'");
  }

  public static Sql removedFrom(Sql reason) {
    return Sql.of(
        "regexp_replace(regexp_replace(%s, %s, %s), %s, %s)",
        reason, literal(DETAIL), literal("\\1"), literal(QUOTED), literal("\\1'...'"));
  }
}
