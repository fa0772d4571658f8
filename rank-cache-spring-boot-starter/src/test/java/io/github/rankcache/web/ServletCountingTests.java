package io.github.rankcache.web;

import static io.github.rankcache.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rankcache.autoconfigure.Hosts;
import io.github.rankcache.testing.Database;
import io.github.rankcache.testing.TestDatabase;
import io.github.rankcache.view.ViewCounter;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.security.Principal;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.WebApplicationType;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.core.annotation.Order;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

class ServletCountingTests {
    private static final String CHROME =
            "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/126.0.0.0 Safari/537.36";
    private static final HttpClient client = HttpClient.newHttpClient();
    private static final AtomicInteger lastPost = new AtomicInteger();
    private static final AtomicInteger handling = new AtomicInteger();

    private static Database database;
    private static ConfigurableApplicationContext blog;

    private final int post = lastPost.incrementAndGet();

    @RestController
    static class Pages {
        @RequestMapping({"/posts/{id}", "/posts/{id}/play", "/tags/{id}"})
        ResponseEntity<String> page(@RequestParam(defaultValue = "200") int status) {
            if (status == 0) {
                throw new IllegalStateException("The page is broken");
            }
            return ResponseEntity.status(status).build();
        }

        @RequestMapping(path = "/posts/{id}", params = "later")
        CompletableFuture<ResponseEntity<String>> later(@RequestParam int later) {
            return CompletableFuture.supplyAsync(() -> page(later));
        }

        /** Signs users in as a security filter would, and tells when the filters behind it have returned. */
        @Bean
        @Order(-100)
        Filter signIn() {
            return (request, response, chain) -> {
                HttpServletRequest http = (HttpServletRequest) request;
                try {
                    chain.doFilter(
                            new HttpServletRequestWrapper(http) {
                                @Override
                                public Principal getUserPrincipal() {
                                    return http.getHeader("User") == null ? null : () -> http.getHeader("User");
                                }
                            },
                            response);
                } finally {
                    handling.decrementAndGet();
                }
            };
        }
    }

    @BeforeAll
    static void start() {
        database = TestDatabase.H2.create();
        database.jdbc()
                .execute("create table post (id int primary key, view_count int)"
                        + " as select x, 0 from system_range(1, 100)");
        blog = Hosts.application(Pages.class)
                .web(WebApplicationType.SERVLET)
                .properties(database.propertyValues())
                .properties(
                        "server.port=0",
                        "server.address=127.0.0.1",
                        "server.servlet.context-path=/blog",
                        "spring.mvc.servlet.path=/pages",
                        "rankcache.timeout=20s",
                        "rankcache.views.post.table=post",
                        "rankcache.views.post.once-per=30m",
                        "rankcache.views.post.path=/posts/{id}",
                        "rankcache.views.play.path=/posts/{id}/play",
                        "rankcache.views.play.method=post",
                        "rankcache.views.play.ignore-user-agents=^probe",
                        "rankcache.views.tag.path=/tags/{id}")
                .run();
    }

    @AfterAll
    static void stop() {
        blog.close();
        database.close();
    }

    private static HttpResponse<Void> send(String method, String path, String userAgent, String... headers)
            throws Exception {
        String port = blog.getEnvironment().getProperty("local.server.port");
        HttpRequest.Builder request = HttpRequest.newBuilder(
                        URI.create("http://127.0.0.1:" + port + "/blog/pages" + path))
                .method(method, HttpRequest.BodyPublishers.noBody())
                .header("User-Agent", userAgent);
        handling.incrementAndGet();
        HttpResponse<Void> response = client.send(
                (headers.length == 0 ? request : request.headers(headers)).build(),
                HttpResponse.BodyHandlers.discarding());
        eventually().until(() -> handling.get() == 0);
        return response;
    }

    private static long count(String counter, Object id) {
        return blog.getBean(ViewCounter.class).views(counter).count(id);
    }

    @Test
    void browserCountsOnceHoweverItSpellsTheIdAndGetsNoSession() throws Exception {
        HttpResponse<Void> response = send("GET", "/posts/00" + post, CHROME);
        assertThat(count("post", post)).isEqualTo(1);

        send("GET", "/posts/" + post + ";jsessionid=1?page=2", CHROME);

        assertThat(count("post", post)).isEqualTo(1);
        assertThat(response.headers().allValues("Set-Cookie")).isEmpty();
    }

    @Test
    void signedInUsersBehindOneAddressCountApartAndOnceAcrossBrowsers() throws Exception {
        send("GET", "/posts/" + post, CHROME, "User", "first");
        send("GET", "/posts/" + post, CHROME, "User", "second");
        send("GET", "/posts/" + post, "Mozilla/5.0 Firefox/128.0", "User", "second");

        assertThat(count("post", post)).isEqualTo(2);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            0 | Mozilla/5.0 (compatible; Googlebot/2.1)
            0 | Mozilla/5.0 (Linux; Android 5.0) Mobile Safari/537.36 (compatible; Bytespider)
            0 | facebookexternalhit/1.1
            0 | Mozilla/5.0 AppleWebKit/537.36 (KHTML, like Gecko); compatible; ChatGPT-User/1.0
            0 | WhatsApp/2.23.20.0 A
            1 | Mozilla/5.0 (Linux; Android 10; CUBOT X30) Chrome/110.0.0.0 Mobile Safari/537.36
            1 | Mozilla/5.0 (iPhone; CPU iPhone OS 17_0 like Mac OS X) Mobile/15E148 MicroMessenger/8.0.42
            """)
    void onlyPeopleCount(long expected, String userAgent) throws Exception {
        send("GET", "/posts/" + post, userAgent);

        assertThat(count("post", post)).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({"GET, 204, 1", "GET, 304, 1", "GET, 302, 0", "GET, 404, 0", "GET, 0, 0", "HEAD, 200, 0", "POST, 200, 0"
    })
    void onlySuccessfulRequestsOfTheMethodCount(String method, int status, long expected) throws Exception {
        send(method, "/posts/" + post + "?status=" + status, CHROME);

        assertThat(count("post", post)).isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(strings = {"Sec-Purpose", "Purpose", "X-Moz"})
    void prefetchDoesNotCount(String header) throws Exception {
        send("GET", "/posts/" + post, CHROME, header, "prefetch");

        assertThat(count("post", post)).isZero();
    }

    @Test
    void asynchronousRequestCountsByItsFinalStatus() throws Exception {
        int missing = lastPost.incrementAndGet();
        send("GET", "/posts/" + missing + "?later=404", CHROME);
        send("GET", "/posts/" + post + "?later=200", CHROME);

        eventually().until(() -> count("post", post) == 1);
        assertThat(count("post", missing)).isZero();
    }

    @Test
    void methodAndIgnoredAgentsCanBeSet() throws Exception {
        send("GET", "/posts/" + post + "/play", CHROME);
        send("POST", "/posts/" + post + "/play", "Probe/1");
        send("POST", "/posts/" + post + "/play", "Googlebot");

        assertThat(count("play", post)).isEqualTo(1);
    }

    @Test
    void idIsDecodedAndOneThatIsTooLongDoesNotFailThePage() throws Exception {
        send("GET", "/tags/%E4%B8%AD%20%7Bx%7D", CHROME);

        assertThat(count("tag", "中 {x}")).isEqualTo(1);
        assertThat(send("GET", "/tags/" + "x".repeat(600), CHROME).statusCode()).isEqualTo(200);
    }
}
