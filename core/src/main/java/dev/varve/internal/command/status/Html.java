package dev.varve.internal.command.status;

import static java.util.stream.Collectors.joining;

import com.google.errorprone.annotations.FormatMethod;
import java.util.Collection;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.text.StringEscapeUtils;

/** Markup. Text enters it only as an argument of {@link #of}, which escapes it. */
record Html(String markup) {
  static final Html NONE = new Html("");

  /** Escapes each argument other than markup and numbers. Attributes take double quotes. */
  @FormatMethod
  static Html of(String template, Object... arguments) {
    Object[] safe = Stream.of(arguments).map(Html::safe).toArray();
    return new Html(String.format(Locale.ROOT, template, safe));
  }

  static <T> Html each(Collection<T> items, Function<T, Html> piece) {
    return new Html(items.stream().map(item -> piece.apply(item).markup()).collect(joining()));
  }

  private static Object safe(Object argument) {
    if (argument instanceof Html html) {
      return html.markup();
    }
    return argument instanceof Number
        ? argument
        : StringEscapeUtils.escapeHtml4(argument.toString());
  }
}
