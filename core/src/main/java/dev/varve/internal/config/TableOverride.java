package dev.varve.internal.config;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.format.Naming;
import dev.varve.internal.format.TableName;
import java.util.Set;

/**
 * One setting that a program gives one table, over all other settings.
 *
 * @param table a name, in which {@code *} and {@code ?} are plain characters
 * @param setting a dotted name, such as {@code history.ignore}
 */
public record TableOverride(String table, String setting, JsonNode value) {
  /** Groups whose members the user names. The rest of a dotted name is one member, dots and all. */
  private static final Set<String> OPEN_GROUPS =
      Set.of("columns", "names", "properties", "renames");

  boolean isFor(TableName candidate, Naming naming) {
    if (!Config.isPattern(table)) {
      return naming.matches(candidate, table);
    }
    TableName named =
        table.contains(".") ? TableName.parse(table) : new TableName(candidate.namespace(), table);
    return Names.same(naming.table(named).toString(), naming.table(candidate).toString());
  }

  void applyTo(ObjectNode settings) {
    ObjectNode group = settings;
    String groupName = "";
    String rest = setting;
    while (rest.contains(".") && !OPEN_GROUPS.contains(groupName)) {
      groupName = rest.substring(0, rest.indexOf('.'));
      rest = rest.substring(groupName.length() + 1);
      SettingsNode child =
          new SettingsNode("tables." + table + "." + groupName, group.path(groupName));
      if (child.isSet() && !child.value().isObject()) {
        throw child.wrong(
            "holds no 'name: value' pairs, so '" + rest + "' cannot be set in it. Set it whole");
      }
      group = child.value() instanceof ObjectNode present ? present : group.putObject(groupName);
    }
    Config.merge(group, new SettingsNode("", group.objectNode().set(rest, value)));
  }
}
