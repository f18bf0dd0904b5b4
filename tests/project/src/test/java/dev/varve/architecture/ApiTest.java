package dev.varve.architecture;

import static com.tngtech.archunit.core.domain.JavaModifier.PROTECTED;
import static com.tngtech.archunit.core.domain.JavaModifier.PUBLIC;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.properties.HasModifiers;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ApiTest {
  @Test
  void signaturesHaveOnlyTheApisOwnTypesAndTheJdks() {
    assertThat(Code.ALL.getPackage(Code.API).getClasses())
        .filteredOn(ApiTest::isVisible)
        .isNotEmpty()
        .allSatisfy(
            type ->
                assertThat(exposedBy(type))
                    .allMatch(
                        exposed ->
                            exposed.isPrimitive()
                                || exposed.getPackageName().equals(Code.API)
                                || exposed.getPackageName().startsWith("java.")));
  }

  /** Type arguments and the elements of arrays too. */
  private static Stream<JavaClass> exposedBy(JavaClass type) {
    return Stream.concat(
        Stream.concat(type.getSuperclass().stream(), type.getInterfaces().stream())
            .flatMap(parent -> parent.getAllInvolvedRawTypes().stream()),
        type.getMembers().stream()
            .filter(ApiTest::isVisible)
            .flatMap(member -> member.getAllInvolvedRawTypes().stream()));
  }

  private static boolean isVisible(HasModifiers thing) {
    return thing.getModifiers().contains(PUBLIC) || thing.getModifiers().contains(PROTECTED);
  }
}
