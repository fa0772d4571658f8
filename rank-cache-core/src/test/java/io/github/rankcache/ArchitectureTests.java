package io.github.rankcache;

import static com.tngtech.archunit.base.DescribedPredicate.alwaysTrue;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.library.dependencies.SliceAssignment;
import com.tngtech.archunit.library.dependencies.SliceIdentifier;
import io.github.rankcache.internal.Node;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.transaction.support.TransactionSynchronizationManager;

class ArchitectureTests {
    private static final String PLUMBING = "io.github.rankcache.internal..";
    private static final String[] FEATURES = Stream.of("rank", "counter", "view", "cache", "lock", "delay")
            .map(name -> "io.github.rankcache." + name + "..")
            .toArray(String[]::new);
    /** One feature with two APIs. */
    private static final String[] COUNTING = {"io.github.rankcache.counter..", "io.github.rankcache.view"};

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
                .ignoreDependency(resideInAnyPackage(COUNTING), resideInAnyPackage(COUNTING))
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
    void packagesFormNoCycle() {
        slices().matching("io.github.rankcache.(**)").should().beFreeOfCycles().check(CORE);
    }

    @Test
    void classesFormNoCycle() {
        slices().assignedFrom(new TopLevelClasses()).should().beFreeOfCycles().check(CORE);
    }

    @Test
    void onlyTheWiringOfAFeatureKnowsTheNode() {
        noClasses()
                .that()
                .resideOutsideOfPackages("io.github.rankcache.internal", "io.github.rankcache.*.internal")
                .should()
                .dependOnClassesThat()
                .belongToAnyOf(Node.class)
                .check(CORE);
    }

    @Test
    void featuresAskHostTransactionWhetherTheyAreInATransaction() {
        noClasses()
                .that()
                .resideInAnyPackage(FEATURES)
                .should()
                .dependOnClassesThat()
                .belongToAnyOf(TransactionSynchronizationManager.class, StackWalker.class)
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

    /** Takes a nested class as part of the class around it. */
    private static final class TopLevelClasses implements SliceAssignment {
        @Override
        public SliceIdentifier getIdentifierOf(JavaClass type) {
            return CORE.contain(type.getName())
                    ? SliceIdentifier.of(type.getName().replaceAll("\\$.*", ""))
                    : SliceIdentifier.ignore();
        }

        @Override
        public String getDescription() {
            return "top-level classes";
        }
    }
}
