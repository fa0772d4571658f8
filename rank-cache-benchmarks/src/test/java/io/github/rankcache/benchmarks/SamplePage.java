package io.github.rankcache.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.regex.Pattern;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;

/** The sample's page of one post, under wrk on loopback. */
final class SamplePage {
    private SamplePage() {}

    static void measure(Report report) throws Exception {
        try (ConfigurableApplicationContext sample = SpringApplication.run(
                io.github.rankcache.sample.SampleApplication.class,
                "--server.port=0",
                "--server.address=127.0.0.1",
                "--spring.data.redis.host=127.0.0.1",
                "--spring.data.redis.port=" + Integer.getInteger(Bench.PORT),
                "--logging.level.root=warn",
                "--spring.main.banner-mode=off")) {
            String url = "http://127.0.0.1:" + sample.getEnvironment().getProperty("local.server.port") + "/posts/1";
            // On few cores the JIT compiler, which shares them with the load, needs this long.
            wrk(url, "150s");
            String result = wrk(url, "5s");
            report.table("The sample's post page under wrk", "Connections", "Pages a second", "p99");
            report.row(Work.THREADS, Double.parseDouble(find(result, "Requests/sec:")), find(result, " 99%"));
        }
    }

    private static String wrk(String url, String duration) throws IOException, InterruptedException {
        Process wrk = new ProcessBuilder(
                        "wrk",
                        "-t1",
                        "-c" + Work.THREADS,
                        "-d" + duration,
                        "--latency",
                        "-H",
                        "User-Agent: Mozilla/5.0 Chrome/140.0",
                        url)
                .redirectErrorStream(true)
                .start();
        String output = new String(wrk.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertThat(wrk.waitFor()).as(output).isZero();
        assertThat(output).doesNotContain("Non-2xx");
        return output;
    }

    private static String find(String output, String label) {
        return Pattern.compile(label + " +(\\S+)")
                .matcher(output)
                .results()
                .findFirst()
                .orElseThrow()
                .group(1);
    }
}
