package dev.varve.architecture;

import static com.tngtech.archunit.core.domain.JavaAccess.Predicates.target;
import static com.tngtech.archunit.core.domain.JavaAccess.Predicates.targetOwner;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.type;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.name;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static dev.varve.architecture.Code.internal;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import dev.varve.internal.base.sql.DuckDb;
import dev.varve.internal.exec.TaskRunners;
import org.junit.jupiter.api.Test;

/** The order of core's packages, as docs/concepts/architecture.md draws it. */
class LayersTest {
  private static final JavaClasses CORE =
      Code.ALL.that(JavaClass.Predicates.resideInAPackage(Code.INTERNAL));

  @Test
  void eachLayerUsesOnlyThoseBelow() {
    layeredArchitecture()
        .consideringOnlyDependenciesInLayers()
        .ensureAllClassesAreContainedInArchitecture()
        .layer("command")
        .definedBy(internal("command"))
        .layer("pipeline")
        .definedBy(internal("pipeline"))
        .layer("state")
        .definedBy(internal("state"))
        .layer("exec")
        .definedBy(internal("exec"))
        .layer("config")
        .definedBy(internal("config"))
        .layer("format")
        .definedBy(internal("format"))
        .layer("base")
        .definedBy(internal("base"))
        .whereLayer("pipeline")
        .mayOnlyAccessLayers("state", "exec", "config", "format", "base")
        .whereLayer("state")
        .mayOnlyAccessLayers("exec", "config", "format", "base")
        .whereLayer("exec")
        .mayOnlyAccessLayers("config", "format", "base")
        .whereLayer("config")
        .mayOnlyAccessLayers("format", "base")
        .whereLayer("format")
        .mayOnlyAccessLayers("base")
        .whereLayer("base")
        .mayNotAccessAnyLayer()
        .check(CORE);
  }

  @Test
  void everySessionIsOpenedWithItsTaskRunner() {
    noClasses()
        .that()
        .doNotBelongToAnyOf(TaskRunners.class)
        .should()
        .accessTargetWhere(target(name("session")).and(targetOwner(type(DuckDb.class))))
        .check(Code.ALL);
  }

  @Test
  void packagesFormNoCycle() {
    slices().matching("dev.varve.internal.(*).(*)..").should().beFreeOfCycles().check(CORE);
  }

  @Test
  void foldIsAppliedByMergeAndReplayedByReaders() {
    classes()
        .that()
        .resideInAnyPackage(internal("pipeline.fold"))
        .should()
        .onlyHaveDependentClassesThat()
        .resideInAnyPackage(
            internal(
                "pipeline.fold",
                "pipeline.merge",
                "pipeline.erase",
                "pipeline.privacy",
                "pipeline.retention",
                "command.query",
                "command.explain",
                "command.verify"))
        .check(Code.ALL);
  }
}
