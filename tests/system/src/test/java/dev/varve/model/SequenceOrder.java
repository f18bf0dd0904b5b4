package dev.varve.model;

import java.math.BigInteger;
import java.util.Arrays;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Orders source positions as text in which runs of digits are numbers of any length. */
final class SequenceOrder {
  private static final Pattern TOKEN = Pattern.compile("[0-9]+|[^0-9]");

  private SequenceOrder() {}

  static int compare(String left, String right) {
    return Arrays.compare(tokens(left), tokens(right), SequenceOrder::compareTokens);
  }

  private static String[] tokens(String sequence) {
    return TOKEN.matcher(sequence).results().map(MatchResult::group).toArray(String[]::new);
  }

  private static int compareTokens(String left, String right) {
    if (Character.isDigit(left.charAt(0)) && Character.isDigit(right.charAt(0))) {
      return new BigInteger(left).compareTo(new BigInteger(right));
    }
    return left.compareTo(right);
  }
}
