package io.github.rankcache.testing;

import io.github.rankcache.localredis.ChildProcess;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Another JVM on the test class path: a node to pause or kill. */
public final class ChildJvm extends ChildProcess {

    private ChildJvm(List<String> command) {
        super(command);
    }

    /** Finds the {@code java} program of an installed JDK release, such as 25. */
    public static Path launcherOf(int release) {
        return Programs.find("jdk" + release, "java", "^(openjdk|java) " + release + "\\b");
    }

    public static ChildJvm start(Class<?> mainClass, String... arguments) {
        return start(List.of(), mainClass, arguments);
    }

    /** Starts it with JVM options, such as {@code -Xmx64m}. */
    public static ChildJvm start(List<String> jvmOptions, Class<?> mainClass, String... arguments) {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(List.of("-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Dfile.encoding=UTF-8"));
        command.addAll(jvmOptions);
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), mainClass.getName()));
        command.addAll(List.of(arguments));
        return new ChildJvm(command);
    }
}
