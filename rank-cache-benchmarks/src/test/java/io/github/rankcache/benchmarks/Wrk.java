package io.github.rankcache.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.springframework.context.ApplicationContext;

/** The result of loading a loopback address with wrk. */
record Wrk(String output) {
    static String address(ApplicationContext application) {
        return "http://127.0.0.1:" + application.getEnvironment().getProperty("local.server.port");
    }

    static Wrk run(int connections, int seconds, String... arguments) {
        List<String> command = new ArrayList<>(List.of("wrk", "-t1", "-c" + connections, "-d" + seconds + "s"));
        command.addAll(List.of(arguments));
        try {
            Process wrk = new ProcessBuilder(command).redirectErrorStream(true).start();
            String output = new String(wrk.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
            assertThat(wrk.onExit().join().exitValue()).as(output).isZero();
            assertThat(output).doesNotContain("Non-2xx");
            return new Wrk(output);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    long requests() {
        return Long.parseLong(find("(\\d+) requests in"));
    }

    double perSecond() {
        return Double.parseDouble(find("Requests/sec: +(\\S+)"));
    }

    private String find(String pattern) {
        return Pattern.compile(pattern)
                .matcher(output)
                .results()
                .findFirst()
                .orElseThrow()
                .group(1);
    }
}
