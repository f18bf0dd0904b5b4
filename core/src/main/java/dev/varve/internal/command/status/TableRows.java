package dev.varve.internal.command.status;

import dev.varve.TableRun;
import dev.varve.TableStatus;
import dev.varve.TableStatus.FileHealth;
import dev.varve.internal.base.util.Words;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.DoubleFunction;
import org.jspecify.annotations.Nullable;

/** The HTML for a table's row in the report page, and the details below it. */
final class TableRows {
  private static final int MOST_ITEMS = 20;
  private static final List<String> HEADINGS =
      List.of(
          "Table",
          "State",
          "Rows",
          "Lag",
          "Last run",
          "Pending",
          "Rejects",
          "Files",
          "Dead rows",
          "Size",
          "Compute");

  private TableRows() {}

  static Html headings() {
    return Html.of(
        "<tr>%s</tr>",
        Html.each(HEADINGS, name -> Html.of("<th scope=\"col\"><button>%s</button></th>", name)));
  }

  static Html of(TableStatus table, Instant now, Html plots) {
    TableRun last = table.lastRun();
    Double age =
        last == null
            ? null
            : Math.max(0, (double) Duration.between(last.finishedAt(), now).toSeconds());
    DoubleFunction<String> count = number -> Words.number((long) number);
    List<Html> cells =
        List.of(
            cell(table.rows(), count),
            cell(table.lagSeconds(), Words::duration),
            cell(age, seconds -> Words.duration(seconds) + " ago"),
            cell(last == null ? 0 : last.pendingFiles().size(), count),
            cell(table.rejects(), count),
            cell(table.total(files -> files.dataFiles() + files.deleteFiles()), count),
            cell(table.deadShare(), Words::percent),
            cell(table.total(FileHealth::bytes), bytes -> Words.bytes((long) bytes)),
            cell(table.computeDollars(), Words::dollars));
    return Html.of(
        """
        <tbody data-state="%s"><tr class="line"><th scope="row"><button aria-expanded="false">%s</button></th>\
        <td data-value="%d"><span class="state">%s</span></td>%s</tr>
        <tr class="details"><td colspan="%d">%s%s%s</td></tr></tbody>
        """,
        table.state().word(),
        table.table(),
        List.of(TableStatus.State.values()).indexOf(table.state()),
        table.state().word(),
        Html.each(cells, cell -> cell),
        HEADINGS.size(),
        list("problems", table.problems()),
        plots,
        facts(table));
  }

  private static Html cell(@Nullable Number value, DoubleFunction<String> words) {
    if (value == null) {
      return Html.of("<td data-value=\"-1\" class=\"quiet\">&ndash;</td>");
    }
    double number = value.doubleValue();
    return Html.of(
        "<td data-value=\"%s\" class=\"%s\">%s</td>",
        number, number == 0 ? "quiet" : "", words.apply(number));
  }

  private static Html facts(TableStatus table) {
    List<String> changes =
        table.schemaChanges().stream()
            .map(change -> Words.time(change.at()) + ": " + change.change())
            .toList();
    return Html.of(
        "<div class=\"facts\">%s%s%s</div>",
        titled("Last run", table.lastRun() == null ? List.of() : StatusWords.run(table.lastRun())),
        titled("Files", table.files().stream().map(StatusWords::files).toList()),
        titled("Schema changes", changes));
  }

  private static Html titled(String title, List<String> items) {
    return Html.of(
        "<div><h3>%s</h3>%s</div>",
        title, items.isEmpty() ? Html.of("<p class=\"quiet\">None.</p>") : list("", items));
  }

  private static Html list(String style, List<String> items) {
    return items.isEmpty()
        ? Html.NONE
        : Html.of(
            "<ul class=\"%s\">%s</ul>",
            style, Html.each(Words.first(MOST_ITEMS, items), item -> Html.of("<li>%s</li>", item)));
  }
}
