package dev.varve.internal.command.status;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.varve.Prices;
import dev.varve.Report;
import dev.varve.Status;
import dev.varve.TableStatus;
import dev.varve.TableStatus.FileHealth;
import dev.varve.TableStatus.State;
import dev.varve.internal.base.util.Words;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import java.util.OptionalDouble;
import org.apache.commons.io.IOUtils;

/** The report as one page. It can be read without its script, which sorts, filters and folds. */
public final class ReportPage {
  private ReportPage() {}

  public static String of(Report report) {
    Status status = report.status();
    Plots plots = new Plots(report);
    String script = resource("report.js");
    List<TableStatus> worstFirst =
        status.tables().stream().sorted(comparing(TableStatus::state)).toList();
    return Html.of(
            """
            <!DOCTYPE html>
            <html lang="en"><head><meta charset="utf-8">
            <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-%s'">
            <meta name="viewport" content="width=device-width, initial-scale=1">
            <title>Varve report</title><style>%s</style></head>
            <body><header><h1>Varve report</h1><p>%s UTC</p></header>
            %s
            <section><h2>Runs <small>each bar covers %s; times are UTC</small></h2>%s</section>
            <section><h2>Tables <small id="shown"></small></h2>
            <div class="controls"><input id="filter" type="search" placeholder="Filter by name or state" aria-label="Filter by name or state">
            <label><input id="attention" type="checkbox"> Only those that need attention</label></div>
            <div class="scroll"><table id="tables"><thead>%s</thead>
            %s</table></div></section>
            %s
            <script>%s</script></body></html>
            """,
            sha256(script),
            new Html(resource("report.css")),
            Words.time(status.at()),
            totals(status),
            Words.duration((double) report.stepSeconds()),
            plots.of(report.activity()),
            TableRows.headings(),
            Html.each(
                worstFirst,
                table ->
                    TableRows.of(
                        table,
                        status.at(),
                        plots.of(report.activityByTable().getOrDefault(table.table(), List.of())))),
            basisOfCost(status),
            new Html(script))
        .markup();
  }

  private static Html totals(Status status) {
    List<TableStatus> tables = status.tables();
    long troubled = tables.stream().filter(table -> table.state() != State.OK).count();
    long rejects = tables.stream().mapToLong(TableStatus::rejects).sum();
    OptionalDouble lag =
        tables.stream()
            .map(TableStatus::lagSeconds)
            .filter(Objects::nonNull)
            .mapToDouble(seconds -> seconds)
            .max();
    List<Html> tiles =
        List.of(
            tile("", Words.number(tables.size()), tables.size() == 1 ? "table" : "tables"),
            tile(
                troubled > 0 ? "bad" : "good",
                Words.number(troubled),
                troubled == 1 ? "needs attention" : "need attention"),
            tile(
                "",
                Words.number(
                    tables.stream().mapToLong(table -> requireNonNullElse(table.rows(), 0L)).sum()),
                "live rows"),
            tile("", lag.isEmpty() ? "unknown" : Words.duration(lag.getAsDouble()), "greatest lag"),
            tile(rejects > 0 ? "warn" : "", Words.number(rejects), "rejected rows"),
            tile(
                "",
                Words.dollars(tables.stream().mapToDouble(TableStatus::computeDollars).sum()),
                "compute in " + window(status)),
            tile(
                "",
                Words.dollars(
                    tables.stream().mapToDouble(TableStatus::storageDollarsPerMonth).sum()),
                "a month for "
                    + Words.bytes(
                        tables.stream().mapToLong(table -> table.total(FileHealth::bytes)).sum())));
    return Html.of("<div class=\"tiles\">%s</div>", Html.each(tiles, tile -> tile));
  }

  private static Html tile(String style, String value, String label) {
    return Html.of("<div class=\"%s\"><b>%s</b>%s</div>", style, value, label);
  }

  private static Html basisOfCost(Status status) {
    Prices prices = status.prices();
    return Html.of(
        """
        <footer><p><b>Lag</b> is the age of a table's newest applied change, so it also grows while the source is quiet.</p>
        <p><b>Cost</b> is an estimate at $%s a core-hour, $%s a GB-hour of memory and $%s a GB-month of storage.
        Compute is the duration of the runs recorded in the last %s, at the cores and memory that each was allowed.
        Left out are runs that found nothing new, start-up, requests, and files that only old snapshots hold.</p></footer>\
        """,
        price(prices.coreHour()),
        price(prices.memoryGbHour()),
        price(prices.storageGbMonth()),
        window(status));
  }

  private static String price(double dollars) {
    return BigDecimal.valueOf(dollars).stripTrailingZeros().toPlainString();
  }

  private static String window(Status status) {
    return Words.duration((double) Duration.between(status.since(), status.at()).toSeconds());
  }

  /** A browser hashes a script after it has turned every line ending into a line feed. */
  private static String resource(String name) {
    try {
      return IOUtils.toString(requireNonNull(ReportPage.class.getResource(name)), UTF_8)
          .replace("\r\n", "\n");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String sha256(String text) {
    try {
      return Base64.getEncoder()
          .encodeToString(MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8)));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }
}
