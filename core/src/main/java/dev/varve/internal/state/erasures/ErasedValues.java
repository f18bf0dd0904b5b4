package dev.varve.internal.state.erasures;

import dev.varve.internal.base.sql.Sql;
import java.util.ArrayList;
import java.util.List;

/** SQL that recognises the erased values of one field by their hashes. */
record ErasedValues(Hashes hashes, Recipe recipe, NamedField field) {
  /** Whether a row that has the schema's aliases has such a value. */
  Sql inRow() {
    List<Sql> tests = new ArrayList<>();
    field.flatInRow().forEach(form -> tests.add(hashes.contain(recipe, recipe.salted(form))));
    field.nestedInRow().forEach(forms -> tests.add(isAmong(forms)));
    return Sql.of("(%s AND %s)", reachesRow(), Sql.any(tests, test -> test));
  }

  /** Whether such a row has one in a map of texts by column. */
  Sql inMap(Sql map) {
    return Sql.of(
        "(CASE WHEN %s IS NULL THEN false ELSE %s AND %s END)",
        map, reachesRow(), isAmong(field.inMap(map)));
  }

  Sql inReject() {
    return Sql.of(
        "(%s AND %s)",
        recipe.reaches(field.schema(), new RejectKeys(field.settings())), isAmong(ofReject()));
  }

  /** A list of the hashes of what a row and some of its maps have for the field. */
  Sql hashesOfRow(List<Sql> maps) {
    List<Sql> lists = new ArrayList<>(field.nestedInRow());
    lists.add(Sql.of("[%s]", Sql.list(field.flatInRow())));
    maps.forEach(map -> lists.add(field.inMap(map)));
    return hashes.sealedEach(recipe.saltedEach(NamedField.concat(lists)));
  }

  Sql hashesOfReject() {
    return hashes.sealedEach(recipe.saltedEach(ofReject()));
  }

  private Sql ofReject() {
    return field.ofTexts(RejectValues.of(field));
  }

  private Sql isAmong(Sql forms) {
    return hashes.containAny(recipe, recipe.saltedEach(forms));
  }

  private Sql reachesRow() {
    return recipe.reaches(field.schema(), ErasedKeys.ofRow(field.schema()));
  }
}
