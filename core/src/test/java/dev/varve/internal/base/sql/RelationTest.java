package dev.varve.internal.base.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class RelationTest {
  @RegisterExtension static final InMemory DUCKDB = new InMemory();

  private static final Relation PEOPLE =
      Relation.ofQuery(Sql.of("FROM (VALUES (1, 'Ann'), (2, 'Bo')) t(id, name)"), "id", "name");
  private static final RowShape VISITS =
      new RowShape("visits", SelectList.of("day", "id").with("paid", Sql.FALSE));

  private record Read(String file) implements Sql.Input {}

  private final Session session = DUCKDB.session();

  @Test
  void operationsKnowTheColumnsThatDuckDbGives() {
    Relation rows =
        PEOPLE
            .where(Sql.of("id > 1"))
            .with(SelectList.of().with("a \"b\"", Sql.of("name[1]")))
            .replacing("id", Sql.of("id * 10"))
            .without("name");

    assertThat(rows.columns()).containsExactly("id", "a \"b\"");
    assertThat(json(rows)).containsExactly("{'id':20,'a \\'b\\'':'B'}");
  }

  @Test
  void groupsComeBeforeTheirAggregates() {
    Relation counts =
        Relation.union(List.of(PEOPLE, PEOPLE.where(Sql.of("id = 2")))).countedBy("id");

    assertThat(counts.columns()).containsExactly("id", "n");
    assertThat(json(counts)).containsExactly("{'id':1,'n':1}", "{'id':2,'n':2}");
  }

  @Test
  void aKeptRelationIsATableWithTheSameColumns() {
    Relation kept = session.keep("people", PEOPLE.none());
    session.insert(kept, PEOPLE);

    assertThat(kept.columns()).isEqualTo(PEOPLE.columns());
    assertThat(json(kept)).isEqualTo(json(PEOPLE));
  }

  @Test
  void rowsAreNotPutTogetherUnlessTheirColumnsMatchByPosition() {
    Relation swapped = PEOPLE.select("name", "id");

    assertThatThrownBy(() -> Relation.union(List.of(PEOPLE, swapped)))
        .hasMessage("Cannot put rows of [name, id] with rows of [id, name]");
    assertThatThrownBy(() -> session.insert(session.keep("people", PEOPLE), swapped))
        .hasMessage("Cannot put rows of [name, id] with rows of [id, name]");
  }

  @Test
  void aMissingOrRepeatedColumnIsNamed() {
    assertThatThrownBy(() -> PEOPLE.select("id", "age")).hasMessageContaining("the column 'age'");
    assertThatThrownBy(() -> PEOPLE.with(SelectList.of().with("id", Sql.NULL)))
        .hasMessage("Two columns are called 'id'");
    assertThatThrownBy(() -> VISITS.check(PEOPLE))
        .hasMessage("The visits lack the column 'day'. They have [id, name]");
  }

  @Test
  void aShapeOrdersItsColumnsAndSuppliesDefaults() {
    Relation visits =
        VISITS.select(PEOPLE.where(Sql.of("id = 1")), SelectList.of().with("day", Sql.number(7)));

    assertThat(json(visits)).containsExactly("{'day':7,'id':1,'paid':false}");
  }

  @Test
  void remoteReadsAreCarriedAlong() {
    Relation remote =
        Relation.ofTable(
            Sql.of("range(3)").reading(List.of(new Read("1.parquet"))), List.of("range"));

    assertThat(remote.where(Sql.TRUE).select("range").query().inputs())
        .containsExactly(new Read("1.parquet"));
  }

  @Test
  void aWrongDeclarationFailsTheFirstStatementThatUsesIt() {
    assumeTrue(Relation.class.desiredAssertionStatus());
    Relation wrong = Relation.ofQuery(Sql.of("SELECT 1 AS id, 2 AS age"), "age", "id");

    assertThatThrownBy(() -> session.count(wrong.where(Sql.TRUE)))
        .hasMessageStartingWith("Declared [age, id], but DuckDB finds [id, age]");
  }

  private List<String> json(Relation rows) {
    return session.list(
        Sql.of("SELECT to_json(t)::VARCHAR FROM %s t ORDER BY 1", rows),
        row -> row.getString(1).replace('"', '\''));
  }
}
