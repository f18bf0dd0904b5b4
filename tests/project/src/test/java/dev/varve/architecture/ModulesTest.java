package dev.varve.architecture;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static dev.varve.architecture.Code.INTERNAL;
import static dev.varve.architecture.Code.internal;
import static dev.varve.architecture.Code.modules;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import dev.varve.cli.ClassArchiveTraining;
import dev.varve.cli.Main;
import dev.varve.internal.base.sql.DuckDb;
import dev.varve.internal.command.status.StatusWords;
import dev.varve.internal.config.Quantities;
import dev.varve.internal.format.Housekeeping;
import dev.varve.internal.format.TableFormat;
import dev.varve.internal.format.Write;
import dev.varve.internal.pipeline.run.WarmUp;
import dev.varve.internal.state.changelog.KeyValue;
import org.duckdb.DuckDBDriver;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What each module may know of the others. */
class ModulesTest {
  @ParameterizedTest
  @CsvSource({
    "org.apache.iceberg, iceberg",
    "io.delta, delta",
    "org.apache.hudi, hudi",
    "org.apache.kafka, kafka database",
    "io.debezium, database",
    "software.amazon, aws delta hudi",
    "org.apache.spark, spark",
    "picocli, cli"
  })
  void libraryStaysInItsModules(String library, String users) {
    DescribedPredicate<JavaClass> ofLibrary = resideInAPackage(library + "..");
    noClasses()
        .that()
        .resideOutsideOfPackages(modules(users.split(" ", -1)))
        .should()
        .dependOnClassesThat(ofLibrary)
        .check(Code.ALL);
    assertThat(Code.ALL)
        .as("a misspelt library would pass")
        .flatMap(JavaClass::getDirectDependenciesFromSelf)
        .anyMatch(use -> ofLibrary.test(use.getTargetClass()));
  }

  /** It keeps DuckDB within its memory, and from downloading extensions. */
  @Test
  void oneClassStartsDuckDb() {
    noClasses()
        .that()
        .doNotBelongToAnyOf(DuckDb.class)
        .should()
        .dependOnClassesThat()
        .belongToAnyOf(DuckDBDriver.class)
        .check(Code.ALL);
  }

  @Test
  void modulesMeetOnlyThroughCoreAndAws() {
    slices()
        .matching("dev.varve.(*)..")
        .should()
        .notDependOnEachOther()
        .ignoreDependency(
            DescribedPredicate.alwaysTrue(), resideInAnyPackage(modules("internal", "aws")))
        .ignoreDependency(resideInAnyPackage(modules("spark.entry")), belongToAnyOf(Main.class))
        .check(Code.ALL);
  }

  @Test
  void formatsKnowNothingOfChangeData() {
    noClasses()
        .that()
        .resideInAnyPackage(modules("iceberg", "delta", "hudi"))
        .should()
        .dependOnClassesThat(
            resideInAPackage(INTERNAL)
                .and(not(resideInAnyPackage(Code.TABLES)))
                .and(not(resideInAnyPackage(internal("exec")))))
        .check(Code.ALL);
  }

  @Test
  void sourcesNeitherWriteTablesNorApplyTheRules() {
    noClasses()
        .that()
        .resideInAnyPackage(modules("internal.pipeline.source", "kafka", "database"))
        .should()
        .dependOnClassesThat(
            belongToAnyOf(TableFormat.class, Write.class, Housekeeping.class)
                .or(
                    resideInAnyPackage(
                        internal(
                            "pipeline.ingest",
                            "pipeline.fold",
                            "pipeline.merge",
                            "pipeline.workspace"))))
        .check(Code.ALL);
  }

  /** The exceptions only parse or spell words, or load libraries early. */
  @Test
  void commandLineWorksThroughTheApi() {
    noClasses()
        .that()
        .resideInAnyPackage(modules("cli"))
        .and()
        .doNotBelongToAnyOf(ClassArchiveTraining.class)
        .should()
        .dependOnClassesThat(
            resideInAPackage(INTERNAL)
                .and(not(resideInAnyPackage(internal("base.util"))))
                .and(
                    not(
                        belongToAnyOf(
                            Quantities.class, KeyValue.class, StatusWords.class, WarmUp.class))))
        .check(Code.ALL);
  }
}
