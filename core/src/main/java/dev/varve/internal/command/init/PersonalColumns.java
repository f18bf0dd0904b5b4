package dev.varve.internal.command.init;

import dev.varve.internal.base.util.Names;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A table's columns whose names look personal. Names prove nothing, so these are only suggested.
 *
 * @param toExclude those that an analysis hardly ever needs
 * @param toHash the others, by which rows are often joined or counted
 */
record PersonalColumns(List<String> toExclude, List<String> toHash) {
  private static final Pattern SECRET =
      words(
          "pass(word|wd|code|phrase)|pwd|secret|(access|refresh|auth|api|session|reset)_?(token|key)"
              + "|ssn|nino|social_?security|national_?(insurance|id)|nhs_?(no|number)|passport"
              + "|tax_?(id|no|number)|driv(er_?s?|ing)_?licen[cs]e|iban|sort_?code|bank_?account"
              + "|(credit|debit)_?card|card_?(no|number)|cv[cv]2?"
              + "|dob|date_?of_?birth|birth_?(date|day)|ethnicity|religion|diagnosis|salary");
  private static final Pattern IDENTIFIER =
      words(
          "e_?mail|(tele|cell)?phone|mobile|msisdn|fax|(first|last|middle|full|given|family|maiden|user)_?name"
              + "|surname|forename|ip_?addr(ess)?|(client|remote|user)_?ip|address|street"
              + "|post(al)?_?code|zip(_?code)?");

  /** Such a column says something about a value, and does not hold it. */
  private static final Pattern ABOUT =
      Pattern.compile(
          "(is|has)_.*|.*_(at|on|count|flag|type|status|enabled|verified|confirmed|opt_?in)|.*(?<!tax|national)_id");

  /** A key cannot be left out. Before-images follow their columns. */
  static PersonalColumns of(List<String> columns, List<String> key, String beforePrefix) {
    List<String> toExclude = new ArrayList<>();
    List<String> toHash = new ArrayList<>();
    for (String column : columns) {
      String words = Names.fold(column.replaceAll("(?<=[a-z])(?=[A-Z0-9])|\\W+", "_"));
      boolean isOld = Names.fold(column).startsWith(Names.fold(beforePrefix));
      boolean isSecret = SECRET.matcher(words).find();
      if (!isOld
          && !ABOUT.matcher(words).matches()
          && (isSecret || IDENTIFIER.matcher(words).find())) {
        (isSecret && !Names.contains(key, column) ? toExclude : toHash).add(column);
      }
    }
    return new PersonalColumns(toExclude, toHash);
  }

  List<String> all() {
    return Stream.concat(toExclude.stream(), toHash.stream()).toList();
  }

  private static Pattern words(String alternatives) {
    return Pattern.compile("(^|_)(" + alternatives + ")(e?s)?(_|$)");
  }
}
