package dev.varve.truth;

import java.math.BigDecimal;

/** A column of the database's table. */
record Column(String name, Type type) {
  static final Column REGION = new Column("region", Type.TEXT);
  static final Column ID = new Column("id", Type.INTEGER);
  static final Column NAME = new Column("name", Type.TEXT);
  static final Column FAX = new Column("fax", Type.TEXT);
  static final Column CITY = new Column("city", Type.TEXT);
  static final Column TOTAL = new Column("total", Type.DECIMAL);
  static final Column DUE = new Column("due", Type.DATE);
  static final Column SEEN = new Column("seen", Type.TIMESTAMP);
  static final Column RATING = new Column("rating", Type.INTEGER);

  /** Values are of Long, String, BigDecimal, LocalDate and LocalDateTime. */
  enum Type {
    INTEGER,
    TEXT,
    DECIMAL,
    DATE,
    TIMESTAMP
  }

  /** A text that is equal for equal values. A number may have any scale, or be held as text. */
  String comparable(Object value) {
    String text = value.toString();
    boolean number = (type == Type.INTEGER || type == Type.DECIMAL) && text.matches("-?[\\d.E-]+");
    return number ? new BigDecimal(text).stripTrailingZeros().toPlainString() : text;
  }
}
