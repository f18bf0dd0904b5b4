package dev.varve.internal.pipeline.source.files.csv;

import dev.varve.internal.base.schema.LocalNumbers;
import dev.varve.internal.base.schema.TimeText;
import dev.varve.internal.config.TableSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * What some records show of the way in which their file writes numbers and dates. That is settled
 * for each input by itself, so a file can be read in pieces only if they all show the same.
 */
final class LocalSpellings {
  private static final Pattern COMMA_DECIMAL = Pattern.compile(LocalNumbers.COMMA_DECIMAL);
  private static final Pattern POINT_DECIMAL = Pattern.compile(LocalNumbers.POINT_DECIMAL);
  private static final Pattern NUMBER_HINT = Pattern.compile(LocalNumbers.HINT);
  private static final Pattern SLASHED = Pattern.compile(TimeText.SLASHED);
  private static final int MONTHS = 12;

  /** What the values of one field have in common. */
  private static final class Numbers {
    boolean allComma = true;
    boolean allPoint = true;
    boolean hinted;
    boolean hasPoint;
    boolean hasCommaOrGap;

    void add(String value) {
      boolean point = value.indexOf('.') >= 0;
      boolean commaOrGap = StringUtils.containsAny(value, "," + LocalNumbers.GAP);
      allComma = allComma && COMMA_DECIMAL.matcher(value).matches();
      allPoint = allPoint && POINT_DECIMAL.matcher(value).matches();
      hinted = hinted || (commaOrGap && NUMBER_HINT.matcher(value).lookingAt());
      hasPoint |= point;
      hasCommaOrGap |= commaOrGap;
    }

    /** A separator, if it would alter any of these values. */
    Optional<Character> affectedBy(Optional<Character> separator) {
      return separator.filter(mark -> hasCommaOrGap || (mark == ',' && hasPoint));
    }
  }

  private final TableSettings settings;
  private final byte @Nullable [] nullWord;
  private final String delimiter;
  private final List<Numbers> fields = new ArrayList<>();
  private boolean dayFirst;
  private boolean monthFirst;
  private boolean hasAmbiguousDate;

  LocalSpellings(TableSettings settings, char delimiter) {
    this.settings = settings;
    this.nullWord = settings.csv().nullWord();
    this.delimiter = String.valueOf(delimiter);
  }

  void add(CsvRow row) {
    for (int field = 0; field < row.width(); field++) {
      String value = row.isNull(field, nullWord) ? null : row.field(field);
      if (value != null && !value.equals(settings.capture().unavailable())) {
        numbers(field).add(value);
        addDate(SLASHED.matcher(value));
      }
    }
  }

  /** The setting for want of which these records would be read otherwise within a whole file. */
  Optional<String> unsettledIn(LocalSpellings whole) {
    for (int field = 0; field < fields.size(); field++) {
      Numbers own = numbers(field);
      if (!own.affectedBy(separator(field)).equals(own.affectedBy(whole.separator(field)))) {
        return Optional.of("decimal_separator");
      }
    }
    boolean otherOrder =
        Boolean.compare(dayFirst, monthFirst) != Boolean.compare(whole.dayFirst, whole.monthFirst);
    return hasAmbiguousDate && otherOrder && settings.capture().timeFormat() == null
        ? Optional.of("time_format")
        : Optional.empty();
  }

  private Optional<Character> separator(int field) {
    Numbers own = numbers(field);
    return own.hinted
        ? Optional.ofNullable(settings.csv().decimalSeparator())
            .or(() -> LocalNumbers.separator(own.allComma, own.allPoint, own.hasPoint, delimiter))
        : Optional.empty();
  }

  private Numbers numbers(int field) {
    while (fields.size() <= field) {
      fields.add(new Numbers());
    }
    return fields.get(field);
  }

  private void addDate(Matcher date) {
    if (date.lookingAt()) {
      int first = Integer.parseInt(date.group(1));
      int second = Integer.parseInt(date.group(2));
      dayFirst |= first > MONTHS && second <= MONTHS;
      monthFirst |= second > MONTHS && first <= MONTHS;
      hasAmbiguousDate |= first <= MONTHS && second <= MONTHS && first != second;
    }
  }
}
