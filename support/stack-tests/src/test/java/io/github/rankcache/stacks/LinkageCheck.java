package io.github.rankcache.stacks;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rankcache.autoconfigure.RankCacheAutoConfiguration;
import io.github.rankcache.rank.RankService;
import java.io.IOException;
import java.io.InputStream;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import org.junit.jupiter.api.Test;
import org.springframework.asm.ClassReader;
import org.springframework.asm.ClassVisitor;
import org.springframework.asm.FieldVisitor;
import org.springframework.asm.Handle;
import org.springframework.asm.MethodVisitor;
import org.springframework.asm.SpringAsmInfo;

/**
 * Both jars are compiled against the newest Spring Boot. This finds any call in them, however rarely it runs, to a
 * method or field that the oldest lacks. It is run by the host {@code src/it/hosts/linkage}, on that Spring Boot's
 * libraries.
 */
class LinkageCheck {

    /** Used only after a check that they exist. */
    private static final List<String> GUARDED =
            List.of("kotlin/", "org/springframework/boot/health/", "redis/clients/jedis/Connection.forceDisconnect(");

    private final Map<String, Set<String>> membersByClass = new HashMap<>();
    private final Set<String> missing = new TreeSet<>();
    private int checked;

    @Test
    void everythingThatTheJarsCallExists() throws IOException, URISyntaxException {
        for (Class<?> type : List.of(RankService.class, RankCacheAutoConfiguration.class)) {
            Path path = Path.of(
                    type.getProtectionDomain().getCodeSource().getLocation().toURI());
            try (JarFile jar = new JarFile(path.toFile())) {
                for (JarEntry entry : jar.stream().toList()) {
                    if (entry.getName().endsWith(".class")) {
                        new ClassReader(jar.getInputStream(entry)).accept(new Uses(entry.getName()), 0);
                    }
                }
            }
        }

        assertThat(checked).isGreaterThan(500);
        assertThat(missing).isEmpty();
    }

    private void check(String user, String owner, String member) {
        if (!owner.startsWith("java/")
                && !owner.startsWith("[")
                && GUARDED.stream().noneMatch((owner + "." + member)::startsWith)) {
            checked++;
            if (!membersOf(owner).contains(member)) {
                missing.add(user + " uses " + owner + "." + member);
            }
        }
    }

    /** Returns the names and descriptors of a class's fields and methods, inherited ones included. */
    private Set<String> membersOf(String type) {
        Set<String> members = membersByClass.get(type);
        if (members == null) {
            members = readMembers(type);
            membersByClass.put(type, members);
        }
        return members;
    }

    private Set<String> readMembers(String type) {
        Set<String> members = new HashSet<>();
        try (InputStream bytes = getClass().getClassLoader().getResourceAsStream(type + ".class")) {
            if (bytes == null) {
                return members;
            }
            ClassReader reader = new ClassReader(bytes);
            List<String> parents = new ArrayList<>(List.of(reader.getInterfaces()));
            if (reader.getSuperName() != null) {
                parents.add(reader.getSuperName());
            }
            parents.forEach(parent -> members.addAll(membersOf(parent)));
            members.removeIf(member -> member.startsWith("<init>"));
            reader.accept(new Members(members), ClassReader.SKIP_CODE);
            return members;
        } catch (IOException e) {
            throw new AssertionError(e);
        }
    }

    private static final class Members extends ClassVisitor {
        private final Set<String> members;

        Members(Set<String> members) {
            super(SpringAsmInfo.ASM_VERSION);
            this.members = members;
        }

        @Override
        public FieldVisitor visitField(int access, String name, String descriptor, String signature, Object value) {
            members.add(name + descriptor);
            return null;
        }

        @Override
        public MethodVisitor visitMethod(
                int access, String name, String descriptor, String signature, String[] thrown) {
            members.add(name + descriptor);
            return null;
        }
    }

    private final class Uses extends ClassVisitor {
        private final String user;

        Uses(String user) {
            super(SpringAsmInfo.ASM_VERSION);
            this.user = user;
        }

        @Override
        public MethodVisitor visitMethod(int access, String method, String type, String signature, String[] thrown) {
            return new MethodVisitor(api) {
                @Override
                public void visitMethodInsn(
                        int opcode, String owner, String name, String descriptor, boolean isInterface) {
                    check(user, owner, name + descriptor);
                }

                @Override
                public void visitFieldInsn(int opcode, String owner, String name, String descriptor) {
                    check(user, owner, name + descriptor);
                }

                @Override
                public void visitInvokeDynamicInsn(
                        String name, String descriptor, Handle factory, Object... arguments) {
                    for (Object argument : arguments) {
                        if (argument instanceof Handle reference) {
                            check(user, reference.getOwner(), reference.getName() + reference.getDesc());
                        }
                    }
                }
            };
        }
    }
}
