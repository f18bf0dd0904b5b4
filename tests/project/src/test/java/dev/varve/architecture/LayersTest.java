package dev.varve.architecture;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static dev.varve.architecture.Code.internal;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import org.junit.jupiter.api.Test;

/** The order of core's packages, as docs/architecture.md draws it. */
class LayersTest {
  private static final JavaClasses CORE =
      Code.ALL.that(JavaClass.Predicates.resideInAPackage(Code.INTERNAL));

  @Test
  void eachLayerUsesOnlyThoseBelow() {
    layeredArchitecture()
        .consideringOnlyDependenciesInLayers()
        .ensureAllClassesAreContainedInArchitecture()
        .layer("commands")
        .definedBy(
            internal(
                "run", "replay", "query", "audit", "report", "erase", "init", "definitions", "dbt"))
        .layer("open lake")
        .definedBy(internal("workspace", "upkeep"))
        .layer("rules")
        .definedBy(internal("ingest", "fold", "derive"))
        .layer("input")
        .definedBy(
            internal("source", "log", "ledger", "loads", "erasures", "status", "config", "tasks"))
        .layer("tables")
        .definedBy(Code.TABLES)
        .whereLayer("open lake")
        .mayOnlyAccessLayers("rules", "input", "tables")
        .whereLayer("rules")
        .mayOnlyAccessLayers("input", "tables")
        .whereLayer("input")
        .mayOnlyAccessLayers("tables")
        .whereLayer("tables")
        .mayNotAccessAnyLayer()
        .check(CORE);
  }

  @Test
  void packagesFormNoCycle() {
    slices().matching("dev.varve.internal.(*)..").should().beFreeOfCycles().check(CORE);
  }

  @Test
  void foldIsAppliedByDeriveAndReplayedByReaders() {
    classes()
        .that()
        .resideInAnyPackage(internal("fold"))
        .should()
        .onlyHaveDependentClassesThat()
        .resideInAnyPackage(internal("fold", "derive", "query", "audit"))
        .check(Code.ALL);
  }
}
