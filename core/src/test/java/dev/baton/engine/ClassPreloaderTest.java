package dev.baton.engine;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import org.junit.jupiter.api.Test;

class ClassPreloaderTest {
  @Test
  void noInitialiserIsLeftForAFullHeapToBreak() {
    List<String> withInitialisers =
        new ClassFileImporter()
                .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
                .importPackages("dev.baton")
                .stream()
                .filter(type -> type.getStaticInitializer().isPresent())
                .map(type -> type.getName().substring("dev.baton.".length()))
                .filter(name -> !name.matches("Baton|engine.ClassPreloader|engine\\.inspect\\..*"))
                .toList();
    assertThat(ClassPreloader.CLASSES).containsAll(withInitialisers);
  }
}
