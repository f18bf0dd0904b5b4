package dev.varve.events;

import static dev.varve.events.Debezium.day;
import static dev.varve.events.Debezium.json;

import java.util.List;
import java.util.Random;

/** Seeded files of events for two tables, in all the forms that a line can have. */
final class RandomEvents {
  private static final List<String> NUMBERS =
      List.of("1", "-0", "1.50", "1.5", "2.5E-3", "1.5E1", "12345678901234567890", "null");

  /** With three decimals, the digits of the last two do not fit a long. */
  private static final List<String> AMOUNTS =
      List.of(
          "7",
          "-0.5",
          "12.250",
          "0.001",
          "-99999999999999.125",
          "999999999999999",
          "9999999999999999",
          "99999999999999999");

  private static final List<String> TEXTS =
      List.of(
          "'a'",
          "''",
          "'é中😀'",
          "'\\'}\\n\\u00e9'",
          "'__debezium_unavailable_value'",
          "'" + "long ".repeat(60) + "'",
          "null");
  private static final List<String> NESTED =
      List.of("null", "{}", "{'a':1,'b':['x']}", "{'b':[],'A':2.5}");
  private static final String SCHEMA =
      "{'type':'struct','fields':[{'type':'struct','field':'after','fields':[{'type':'int64','field':'id'},"
          + "{'type':'int32','name':'io.debezium.time.Date','field':'due'}]}]}";

  private final Random random;
  private final boolean damaged;
  private int position;

  RandomEvents(long seed, boolean damaged) {
    this.random = new Random(seed);
    this.damaged = damaged;
  }

  String file(int records) {
    StringBuilder text = new StringBuilder(random.nextBoolean() ? "\uFEFF" : "");
    for (int i = 0; i < records; i++) {
      String record = json(inSomeForm());
      text.append(damaged && random.nextInt(6) == 0 ? damage(record) : record);
      text.append(oneOf(List.of("\n", "\n", "\n", "\n", "\r\n", " \n", "\n\n", ",\n")));
    }
    return random.nextBoolean() ? text.toString() : text.toString().stripTrailing();
  }

  /** One that its table can read in place. */
  String fileOfOneTable(int records) {
    return json(envelope(0))
        .concat("\n" + file(records))
        .replace("others", "items")
        .replace("1.5E1", "15");
  }

  private String inSomeForm() {
    int id = random.nextInt(30);
    String key = "{'id':" + id + "}";
    return switch (random.nextInt(16)) {
      case 0 -> key + "\t" + envelope(id);
      case 1 -> key + "\n" + envelope(id);
      case 2 -> key + "\t" + oneOf(List.of("null", ""));
      case 3 -> envelope(id).replace(",'", ",\n  '");
      case 4 -> envelope(id).replace(",'", ", '").replace("':", "': ");
      case 5 -> "{'schema':" + SCHEMA + ",'payload':" + envelope(id) + "}";
      case 6 -> "{'ts_ms':1}";
      case 7 -> "/* Not this one:\n" + envelope(id) + "\n*/";
      case 8 -> row(id).replaceFirst("}$", ",'__op':'u','__source_ts_ms':" + day(2) + "}");
      default -> envelope(id);
    };
  }

  private String envelope(int id) {
    String op = oneOf(List.of("c", "c", "u", "u", "d", "r"));
    return ("{'before':%s,'after':%s,'source':{'name':'db','ts_ms':%d,'snapshot':'%s','schema':'main',"
                + "'table':'%s','sequence':'[%s,\\'9\\']','lsn':%d},'op':'%s','ts_ms':%d}")
        .formatted(
            op.equals("d") ? row(id) : random.nextInt(8) == 0 ? row(random.nextInt(30)) : "null",
            op.equals("d") ? "null" : row(id),
            day(1) + ++position * 1000L,
            op.equals("r") ? oneOf(List.of("true", "incremental")) : "false",
            random.nextInt(5) == 0 ? "others" : "items",
            random.nextInt(9) == 0 ? "null" : "\\'" + position + "\\'",
            position,
            op,
            day(9));
  }

  private String row(int id) {
    return "{'id':%d,'n':%s,'amount':%s,'v':%s,'due':%d%s}"
        .formatted(
            id,
            oneOf(NUMBERS),
            oneOf(AMOUNTS),
            oneOf(TEXTS),
            random.nextInt(20_000),
            random.nextInt(3) == 0 ? ",'box':" + oneOf(NESTED) : "");
  }

  private String damage(String record) {
    int at =
        record.offsetByCodePoints(0, random.nextInt(record.codePointCount(0, record.length())));
    return switch (random.nextInt(8)) {
      case 0 -> record.substring(0, at);
      case 1 -> record.substring(0, at) + "\n" + record.substring(at);
      case 2 -> record + oneOf(List.of("}", " x", "\t", record));
      // With a schema, such names stop the table.
      case 3 -> record.contains("payload") ? record : record.replace("\"v\":", "\"V\":1,\"v\":");
      case 4 -> record.replace("\"v\":", "\"v\":1,\"v\":");
      case 5 -> record.replace("\"v\":", "\"w\":\"\\ud800\",\"v\":");
      case 6 -> record.replaceFirst("\"id\":\\d+", "\"id\":null");
      default -> record.replace("\"op\":\"", "\"op\":\"?");
    };
  }

  private String oneOf(List<String> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
