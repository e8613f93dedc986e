package dev.baton;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which package may use which. */
class PackagesTest {
  private static final JavaClasses CORE =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .importPackages("dev.baton");

  /** Besides the API, each row names only rows above it, so the engine has no cycle. */
  @ParameterizedTest
  @CsvSource({
    "text,           ''",
    "redis,          ''",
    "engine,         text observe limit lock",
    "engine.lane,    text redis engine",
    "engine.table,   text redis engine engine.lane lock observe",
    "engine.limit,   text engine engine.lane limit observe",
    "engine.inspect, text redis engine engine.lane engine.table limit observe",
    "engine.lock,    text engine engine.lane engine.table lock observe",
    "engine.id,      text engine engine.lane engine.table engine.lock id lock observe",
    "engine.cache,   text engine engine.lane engine.table engine.lock cache lock",
  })
  void aPackageUsesOnlyThoseBeneathIt(String name, String beneath) {
    String[] allowed =
        Stream.concat(
                Stream.of("java..", "org.jspecify..", "dev.baton"),
                Stream.of((name + " " + beneath).split(" ")).map(each -> "dev.baton." + each))
            .toArray(String[]::new);

    classes()
        .that()
        .resideInAPackage("dev.baton." + name)
        .should()
        .onlyDependOnClassesThat()
        .resideInAnyPackage(allowed)
        .check(CORE);
  }

  @Test
  void noOtherModuleReachesIntoTheEngine() throws IOException {
    Path root = Path.of("..");
    List<Path> sources;
    try (Stream<Path> files = Files.walk(root)) {
      sources =
          files
              .filter(file -> file.toString().matches(".*src.main.*\\.java"))
              .filter(file -> !file.startsWith(root.resolve("core")))
              .toList();
    }

    assertThat(sources)
        .isNotEmpty()
        .allSatisfy(file -> assertThat(file).content().doesNotContain("dev.baton.engine"));
  }
}
