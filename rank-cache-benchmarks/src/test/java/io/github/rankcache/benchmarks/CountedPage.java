package io.github.rankcache.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rankcache.localredis.Machine;
import io.github.rankcache.view.ViewCounter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.tomcat.autoconfigure.servlet.TomcatServletWebServerAutoConfiguration;
import org.springframework.boot.webmvc.autoconfigure.DispatcherServletAutoConfiguration;
import org.springframework.boot.webmvc.autoconfigure.WebMvcAutoConfiguration;
import org.springframework.context.ApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;

/**
 * A trivial controller whose requests are counted by {@code path} with {@code once-per}, beside the same application
 * with the library off. Every request is a view that counts, which is the most work that a request can cause.
 */
final class CountedPage {
    private static final int POSTS = Pace.size(10_000);

    /** No pair of post and address comes twice, since each run of wrk is told where to begin. */
    private static final String REQUESTS = """
            local n, posts
            function init(args) n, posts = tonumber(args[1]), tonumber(args[2]) end
            function request()
              n = n + 1
              local visitor = n % 65521
              return "GET /posts/" .. 1 + n % posts .. " HTTP/1.1\\r\\nHost: localhost\\r\\n"
                .. "User-Agent: Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 Chrome/140.0.0.0 Safari/537.36\\r\\n"
                .. "X-Forwarded-For: 198.18." .. math.floor(visitor / 256) .. "." .. visitor % 256 .. "\\r\\n\\r\\n"
            end
            """;

    private final Path script;
    private long runs;
    private long counted;

    @RestController
    @ImportAutoConfiguration({
        TomcatServletWebServerAutoConfiguration.class,
        DispatcherServletAutoConfiguration.class,
        WebMvcAutoConfiguration.class
    })
    static class Pages {
        @GetMapping("/posts/{id}")
        String post(@PathVariable long id) {
            return "Post number " + id;
        }
    }

    private CountedPage(Path script) {
        this.script = script;
    }

    static void measure(Bench bench) throws IOException {
        JdbcTemplate jdbc = bench.with(Pages.class).postgres().jdbc();
        Blog.fill(jdbc, POSTS, 1);
        List<String> web =
                List.of("spring.main.web-application-type=servlet", "server.forward-headers-strategy=native");
        ApplicationContext off = bench.start(web, "rankcache.enabled=false");
        ApplicationContext on = bench.start(
                web,
                Blog.README.stream()
                        .filter(line -> line.startsWith("rankcache.views"))
                        .toArray(String[]::new));
        CountedPage page =
                new CountedPage(Files.writeString(Machine.tempFolder("wrk").resolve("requests.lua"), REQUESTS));

        Pace.warmUp(25, () -> {
            page.counted(on, 2, 2);
            page.load(off, 2, 1);
        });
        // A counted round lasts one sync-interval.
        double[] rates = Pace.inTurns(
                3, () -> page.counted(on, 16, 10), () -> page.load(off, 16, 3).perSecond());

        // wrk leaves out the requests that are under way when it stops.
        assertThat(Blog.sum(jdbc, "view_count")).isBetween(page.counted, page.counted + page.runs * 16);
        Results.rates("A trivial page, counted by `path` with `once-per`", rates[0], "The page uncounted", rates[1]);
    }

    private double counted(ApplicationContext application, int connections, int seconds) {
        Wrk result = load(application, connections, seconds);
        counted += result.requests();
        // Leaves no work behind that would slow the other side.
        application.getBean(ViewCounter.class).views("post").sync();
        return result.perSecond();
    }

    private Wrk load(ApplicationContext application, int connections, int seconds) {
        return Wrk.run(
                connections,
                seconds,
                "-s",
                script.toString(),
                Wrk.address(application),
                "--",
                Long.toString(runs++ * 1_000_000),
                Integer.toString(POSTS));
    }
}
