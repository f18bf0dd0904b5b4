package dev.varve.internal.pipeline.workspace;

import dev.varve.VarveException;
import dev.varve.internal.base.store.Location;
import dev.varve.internal.base.store.Store;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.base.util.Plugins;
import dev.varve.internal.config.Config;
import dev.varve.internal.format.TableFormat;
import dev.varve.internal.format.TableName;
import dev.varve.internal.state.ledger.Ledger;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;

/**
 * Finds a lake's table format. The ledger is the first table of any lake, and its folder shows it.
 */
final class LakeFormat {
  private static final String DEFAULT = "iceberg";

  /** Known here, since asking the formats would mean loading them all. */
  private static final Map<String, String> BY_FOLDER =
      Map.of("metadata", "iceberg", "_delta_log", "delta", ".hoodie", "hudi");

  /** Iceberg's catalogs name a namespace's folder with its prefix, and some add a suffix. */
  private static final Pattern OWN_NAMESPACE =
      Pattern.compile("\\w*" + TableName.VARVE + "(\\.db)?");

  private LakeFormat() {}

  /** The one that the lake has, or for a new lake the one that is asked for. */
  static TableFormat of(Config config, Store store) {
    Location lake = config.lakeFolder();
    List<String> found = config.hasRestCatalog() ? List.of() : found(store, lake);
    String name = config.format().map(Names::fold).orElse(found.isEmpty() ? DEFAULT : found.get(0));
    TableFormat format =
        Plugins.find(TableFormat.class, name, TableFormat::name)
            .orElseThrow(
                () ->
                    VarveException.wrongSettings(
                        "The table format '%s' is not available. Choose iceberg, delta or hudi, and"
                            + " in a program add its varve- module to the class path.",
                        name));
    if (found.size() > 1) {
      throw VarveException.internal(
          "%s holds tables of several formats (%s), as two first runs at once can leave it. Start"
              + " again in an empty folder.",
          lake, String.join(" and ", found));
    }
    if (!found.isEmpty() && !found.contains(name)) {
      throw VarveException.wrongSettings(
          "%s holds %s tables, but the format asked for is %s. Leave out --format and lake.format,"
              + " or give the %3$s lake a folder of its own.",
          lake, found.get(0), name);
    }
    return format;
  }

  /** Whether the folder holds a lake at all. */
  static boolean isFound(Config config) {
    try (Store store = Store.of(config.lakeFolder())) {
      return !found(store, config.lakeFolder()).isEmpty();
    }
  }

  private static List<String> found(Store store, Location lake) {
    Set<String> formats = new TreeSet<>();
    try {
      for (Location namespace : store.children(lake).folders()) {
        if (OWN_NAMESPACE.matcher(namespace.name()).matches()) {
          store.children(namespace.child(Ledger.NAME.name())).folders().stream()
              .map(folder -> BY_FOLDER.get(folder.name()))
              .filter(Objects::nonNull)
              .forEach(formats::add);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot list " + lake, e);
    }
    return List.copyOf(formats);
  }
}
