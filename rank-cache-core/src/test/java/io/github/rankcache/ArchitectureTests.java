package io.github.rankcache;

import static com.tngtech.archunit.base.DescribedPredicate.alwaysTrue;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitectureTests {
    private static final String PLUMBING = "io.github.rankcache.internal..";
    private static final String[] FEATURES = Stream.of("rank", "view", "cache", "lock", "delay")
            .map(name -> "io.github.rankcache." + name + "..")
            .toArray(String[]::new);
    private static final JavaClasses CORE = new ClassFileImporter()
            .importUrl(RankCacheException.class
                    .getProtectionDomain()
                    .getCodeSource()
                    .getLocation());

    @Test
    void featuresDoNotKnowEachOther() {
        slices().matching("io.github.rankcache.(*)..")
                .should()
                .notDependOnEachOther()
                .ignoreDependency(alwaysTrue(), resideInAPackage(PLUMBING))
                .check(CORE);
    }

    @Test
    void plumbingKnowsNoFeature() {
        noClasses()
                .that()
                .resideInAPackage(PLUMBING)
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(FEATURES)
                .check(CORE);
    }

    @Test
    void coreDoesNotKnowSpringBoot() {
        noClasses()
                .should()
                .dependOnClassesThat()
                .resideInAPackage("org.springframework.boot..")
                .check(CORE);
    }

    @Test
    void noTemplateOfTheHostsCanQueueOurCommands() {
        noClasses()
                .should()
                .dependOnClassesThat()
                .haveSimpleNameEndingWith("RedisTemplate")
                .check(CORE);
    }

    @Test
    void theApiExposesNothingInternal() {
        List<String> exposed = CORE.stream()
                .filter(type -> !isInternal(type))
                .flatMap(type -> type.getCodeUnits().stream())
                .filter(member -> member.getModifiers().contains(JavaModifier.PUBLIC))
                .flatMap(member -> member.getAllInvolvedRawTypes().stream())
                .filter(ArchitectureTests::isInternal)
                .map(JavaClass::getName)
                .toList();
        assertThat(exposed).isEmpty();
    }

    private static boolean isInternal(JavaClass type) {
        return type.getPackageName().contains(".internal");
    }
}
