package dev.varve.sparkbenchmark;

/** Which rows a merge changes. A thousandth of all rows are deleted in either. */
enum Changes {
  FEW("n % 100 = 0"),
  MOST("n % 100 <> 99");

  private final String condition;

  Changes(String condition) {
    this.condition = condition;
  }

  /** Takes the place of the macro in source.sql. */
  String macro() {
    return "CREATE OR REPLACE MACRO is_changed(n) AS " + condition;
  }
}
