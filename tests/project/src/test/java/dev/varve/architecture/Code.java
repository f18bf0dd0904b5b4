package dev.varve.architecture;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.util.stream.Stream;

/** The product's compiled classes. */
final class Code {
  static final String API = "dev.varve";
  static final String INTERNAL = "dev.varve.internal..";
  static final String[] TABLES = internal("base", "format");
  static final JavaClasses ALL =
      new ClassFileImporter()
          .importPaths(
              Pom.productModules().stream()
                  .map(module -> Pom.CHECKOUT.resolve(module).resolve("target/classes"))
                  .toList());

  private Code() {}

  static String[] modules(String... names) {
    return Stream.of(names).map(name -> "dev.varve." + name + "..").toArray(String[]::new);
  }

  static String[] internal(String... names) {
    return Stream.of(names).map(name -> "dev.varve.internal." + name + "..").toArray(String[]::new);
  }
}
