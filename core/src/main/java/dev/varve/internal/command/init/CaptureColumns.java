package dev.varve.internal.command.init;

import dev.varve.internal.base.util.Names;
import dev.varve.internal.command.init.definitions.Definition;
import dev.varve.internal.state.loads.LoadDating;
import java.time.LocalDate;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the time and sequence columns that order a table's changes. Naming one in the settings
 * takes it out of the data, so a likely name alone is not enough.
 *
 * @param likelyTime where there is no {@code time}: a column that may be it
 * @param rowTime a data column that may date rows
 */
record CaptureColumns(
    @Nullable String time,
    List<String> sequence,
    @Nullable String likelyTime,
    @Nullable String rowTime) {
  private static final Pattern CAPTURE_TIME =
      Pattern.compile(
          "(?i)_*(ar_h_|dms_?|cdc_?|tx_?|source_)*(commit(ted)?|dms|cdc|ar_h|transact(ion)?|extraction)[_"
              + " ]?(at|ts|time|timestamp)|__source_ts_[mu]s");
  private static final Pattern ROW_TIME =
      Pattern.compile("(?i)(last_?)?(updated?|modified)(_?(at|on|ts|time|timestamp|date))?");
  private static final Pattern OWN_TIME = Pattern.compile("(?i).*(creat|updat|modif).*");
  private static final Pattern SEQUENCE = Pattern.compile("(?i).*change_?seq.*|__(source_)?lsn");

  static final CaptureColumns NONE = new CaptureColumns(null, List.of(), null, null);

  static CaptureColumns of(
      List<Sample> samples,
      List<String> names,
      @Nullable Definition definition,
      CaptureConventions conventions) {
    List<String> added =
        names.stream()
            .filter(
                name ->
                    definition == null
                        || definition.kind() == Definition.Kind.FILES
                        || definition.column(name).isEmpty())
            .filter(name -> isInAllChanges(samples, name))
            .toList();
    List<String> times = added.stream().filter(name -> holdsTimes(samples, name)).toList();
    Optional<String> time = times.stream().filter(name -> isStamp(samples, name)).findFirst();
    Optional<String> likely =
        Stream.concat(
                added.stream().filter(CAPTURE_TIME.asMatchPredicate()),
                times.stream().filter(OWN_TIME.asMatchPredicate().negate()))
            .findFirst();
    return new CaptureColumns(
        time.orElse(null),
        added.stream().filter(name -> isSequence(samples, name, conventions)).limit(1).toList(),
        time.isPresent() ? null : likely.orElse(null),
        time.isPresent()
            ? null
            : names.stream().filter(ROW_TIME.asMatchPredicate()).findFirst().orElse(null));
  }

  private static boolean isInAllChanges(List<Sample> samples, String name) {
    return samples.stream().allMatch(file -> file.load() || Names.contains(file.names(), name));
  }

  /** A delete has its capture's time, even if it has none of the row's. */
  private static boolean holdsTimes(List<Sample> samples, String name) {
    List<String> values = Sample.values(samples, name);
    return values.isEmpty()
        ? CAPTURE_TIME.matcher(name).matches()
        : values.stream().allMatch(SampleProfile::isInstant);
  }

  private static boolean isStamp(List<Sample> samples, String name) {
    boolean captured =
        samples.stream()
            .anyMatch(
                file ->
                    file.load()
                        || file.rows().stream().anyMatch(row -> !row.operation().isEmpty()));
    boolean whereDmsPutsIt =
        samples.stream().allMatch(file -> Names.indexOf(file.names(), name) == 0)
            && Sample.values(samples, name).stream().allMatch(SampleProfile::isDmsTime)
            && !OWN_TIME.matcher(name).matches();
    return captured
        && (whereDmsPutsIt || CAPTURE_TIME.matcher(name).matches())
        && samples.stream().filter(Sample::load).allMatch(load -> isBrief(load.values(name)));
  }

  private static boolean isBrief(List<String> times) {
    try {
      LongSummaryStatistics days =
          times.stream()
              .filter(time -> !time.matches("\\d+"))
              .mapToLong(time -> LocalDate.parse(time.substring(0, 10)).toEpochDay())
              .summaryStatistics();
      return days.getCount() == 0 || days.getMax() - days.getMin() < LoadDating.LONGEST.toDays();
    } catch (DateTimeParseException e) {
      return false;
    }
  }

  private static boolean isSequence(
      List<Sample> samples, String name, CaptureConventions conventions) {
    List<String> changes =
        Sample.values(samples.stream().filter(file -> !file.load()).toList(), name);
    boolean emptyInLoads =
        Sample.values(samples.stream().filter(Sample::load).toList(), name).stream()
            .allMatch(SampleProfile::isNull);
    boolean named =
        SEQUENCE.matcher(name).matches() || conventions.sequences().contains(Names.fold(name));
    return emptyInLoads && (named || changes.stream().anyMatch(SampleProfile::isDmsSequence));
  }
}
