package dev.varve.model;

import java.math.BigInteger;
import java.util.Arrays;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Orders texts in which some runs of characters are numbers of any length. */
final class SequenceOrder {
  private static final Pattern OF_NAME = Pattern.compile("([0-9]+)|.");
  private static final Pattern OF_SEQUENCE =
      Pattern.compile("\\b(?:0x)?(\\p{XDigit}+)\\b|([0-9]+)|.");

  private SequenceOrder() {}

  /** A whole word of hexadecimal digits is a number, as is any other run of digits. */
  static int compare(String left, String right) {
    return compare(OF_SEQUENCE, left, right);
  }

  static int compareNames(String left, String right) {
    return compare(OF_NAME, left, right);
  }

  private static int compare(Pattern token, String left, String right) {
    return Arrays.compare(
        token.matcher(left).results().toArray(MatchResult[]::new),
        token.matcher(right).results().toArray(MatchResult[]::new),
        (one, other) ->
            isNumber(one) && isNumber(other)
                ? value(one).compareTo(value(other))
                : (isNumber(one) ? "0" : one.group())
                    .compareTo(isNumber(other) ? "0" : other.group()));
  }

  private static boolean isNumber(MatchResult token) {
    return token.group(1) != null || token.group(token.groupCount()) != null;
  }

  private static BigInteger value(MatchResult token) {
    return new BigInteger(token.group().replace("0x", ""), 16);
  }
}
