package dev.varve.internal.pipeline.workspace;

import static java.util.stream.Collectors.groupingBy;

import dev.varve.internal.base.util.Names;
import dev.varve.internal.config.Output;
import dev.varve.internal.format.Naming;
import dev.varve.internal.format.TableName;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Whether source tables' names can stand in one lake. */
public final class TableNames {
  private static final Pattern UNFIT =
      Pattern.compile("|\\..*|.*[/\\\\\\p{Cntrl}].*", Pattern.DOTALL);

  private final Map<String, List<TableName>> byFoldedName;
  private final Naming naming;

  public TableNames(Collection<TableName> tables, Naming naming) {
    this.naming = naming;
    this.byFoldedName = tables.stream().collect(groupingBy(this::folded));
  }

  /** Why no lake can have a source table of this name, if that is so. */
  public static Optional<String> unfit(TableName table) {
    if (UNFIT.matcher(table.name()).matches()
        || UNFIT.matcher(table.namespace()).matches()
        || table.namespace().contains(".")) {
      return Optional.of("This cannot be a table's name.");
    }
    if (Names.same(table.namespace(), TableName.VARVE)
        || Stream.of(Output.CHANGELOG, Output.HISTORY)
            .anyMatch(output -> output.sourceOf(table).isPresent())) {
      return Optional.of("Varve keeps this name for its own tables.");
    }
    return Optional.empty();
  }

  public Optional<String> problem(TableName source) {
    TableName table = naming.table(source);
    String remedy = " Give it another name under 'tables', with its 'path', or exclude it.";
    if (unfit(table).isPresent()) {
      return unfit(table).map(reason -> reason + remedy);
    }
    if (naming.plain()
        && Math.max(naming.namespace(table).length(), Output.CHANGELOG.of(table).name().length())
            > Naming.LONGEST_PLAIN) {
      return Optional.of("This name is too long for the catalog." + remedy);
    }

    List<TableName> twins = byFoldedName.getOrDefault(folded(table), List.of());
    return twins.size() > 1
        ? Optional.of(
            "The tables %s %s.%s"
                .formatted(
                    twins,
                    naming.plain()
                        ? "would share a name in the catalog"
                        : "differ only in letter case",
                    remedy))
        : Optional.empty();
  }

  private String folded(TableName table) {
    return Names.fold(naming.table(table).toString());
  }
}
