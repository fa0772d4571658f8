package io.github.rankcache.web;

import static io.github.rankcache.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.rankcache.testing.Database;
import io.github.rankcache.testing.TestDatabase;
import io.github.rankcache.view.ViewCounter;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.io.ByteArrayResource;
import org.springframework.core.io.Resource;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/**
 * What counts as a view, on a real server of either web stack. The application serves {@code /blog/pages}, signs users
 * in by the header {@code User} in an early filter and by {@code Plain-User} in one with no order, and has
 * {@code /detail?counter=&id=&status=}, which records a view itself.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class RequestCountingContract {

    static final String CHROME =
            "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/126.0.0.0 Safari/537.36";

    private final HttpClient client =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private int lastPost;
    private Database database;
    private ConfigurableApplicationContext blog;

    /** A post that no other test views. */
    int post;

    @RestController
    static class Pages {

        @RequestMapping({"/posts/{id}", "/posts/{id}/", "/posts/{id}/play", "/tags/{id}", "/news/{id}", "/wiki/**"})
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

        @RequestMapping(path = "/posts/{id}", params = "done")
        CompletableFuture<ResponseEntity<String>> done(@RequestParam int done) {
            return CompletableFuture.completedFuture(page(done));
        }

        @RequestMapping(path = "/articles/{id}", produces = "text/html")
        ResponseEntity<String> article(@RequestParam(defaultValue = "200") int status) {
            return status == 200
                    ? ResponseEntity.ok("<p>Bread")
                    : ResponseEntity.status(status).build();
        }

        @RequestMapping("/files/{id}")
        Resource file() {
            return new ByteArrayResource(new byte[500]);
        }
    }

    abstract SpringApplicationBuilder application();

    /** Waits for the filters, which may still be at work when the client has its response. */
    void awaitFilters() {}

    @BeforeAll
    void start() {
        database = TestDatabase.H2.create();
        database.jdbc()
                .execute("create table post (id int primary key, view_count int)"
                        + " as select x, 0 from system_range(1, 200)");
        blog = application()
                .sources(Pages.class)
                .properties(database.propertyValues())
                .properties(
                        "server.port=0",
                        "server.address=127.0.0.1",
                        "server.request.header.forwarded.strategy=web-server",
                        "rankcache.timeout=20s",
                        "rankcache.views.post.table=post",
                        "rankcache.views.post.once-per=30m",
                        "rankcache.views.post.path=/posts/{id}",
                        "rankcache.views.play.path=/posts/{id}/play",
                        "rankcache.views.play.method=post",
                        "rankcache.views.play.ignore-user-agents=^probe",
                        "rankcache.views.article.path=/articles/{id}",
                        "rankcache.views.any-article.path=/articles/{id}",
                        "rankcache.views.any-article.browsers-only=false",
                        "rankcache.views.tag.path=/tags/{id}",
                        "rankcache.views.file.path=/files/{id}",
                        "rankcache.views.wiki.path=/wiki/{*id}",
                        "rankcache.views.news.path=/news/{id}/",
                        "rankcache.views.news.browsers-only=true",
                        "rankcache.views.detail.browsers-only=true",
                        "rankcache.views.detail.ignore-user-agents=kiosk")
                .run();
    }

    @BeforeEach
    void choosePost() {
        post = ++lastPost;
    }

    @AfterAll
    void stop() {
        blog.close();
        database.close();
    }

    HttpResponse<Void> send(String method, String path, String userAgent, String... headers) throws Exception {
        String port = blog.getEnvironment().getProperty("local.server.port");
        HttpRequest.Builder request = HttpRequest.newBuilder(
                        URI.create("http://127.0.0.1:" + port + "/blog/pages" + path))
                .method(method, HttpRequest.BodyPublishers.noBody())
                .header("User-Agent", userAgent);
        HttpResponse<Void> response = client.send(
                (headers.length == 0 ? request : request.headers(headers)).build(),
                HttpResponse.BodyHandlers.discarding());
        awaitFilters();
        return response;
    }

    long count(String counter, Object id) {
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

    @ParameterizedTest
    @CsvSource({"User, /posts/", "Plain-User, /posts/", "Plain-User, /detail?counter=post&id="})
    void signedInUsersBehindOneAddressCountApartAndOnceAcrossBrowsers(String header, String path) throws Exception {
        for (String user : List.of("first", "second", "third")) {
            send("GET", path + post, CHROME, header, user);
        }
        send("GET", path + post, "Mozilla/5.0 Firefox/128.0", header, "second");

        assertThat(count("post", post)).isEqualTo(3);
    }

    @Test
    void usersOfAnAsynchronousPageCountApart() throws Exception {
        for (String user : List.of("first", "second", "third")) {
            send("GET", "/posts/" + post + "?later=200", CHROME, "Plain-User", user);
        }

        eventually().until(() -> count("post", post) == 3);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            3 | 192.0.2.1 192.0.2.2 198.51.100.1
            1 | 192.0.2.1:4711 192.0.2.1:4712 192.0.2.1:4713 192.0.2.1
            1 | 2001:db8:0:1::1 2001:db8:0:1:aaaa::2 [2001:DB8:0:1:b:c:d:e]:4711
            2 | 2001:db8:0:1::1 2001:db8:0:2::1
            """)
    void behindAProxyAVisitorIsAnAddressOrAnIpv6Network(long visitors, String forwardedFor) throws Exception {
        for (String address : forwardedFor.split(" ", -1)) {
            send("GET", "/posts/" + post, CHROME, "X-Forwarded-For", address);
        }

        assertThat(count("post", post)).isEqualTo(visitors);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            0 | Mozilla/5.0 (compatible; Googlebot/2.1)
            0 | Mozilla/5.0 (Linux; Android 5.0) Mobile Safari/537.36 (compatible; Bytespider)
            0 | facebookexternalhit/1.1
            0 | Mozilla/5.0 AppleWebKit/537.36 (KHTML, like Gecko); compatible; ChatGPT-User/1.0
            0 | WhatsApp/2.23.20.0 A
            0 | Uptime-Kuma/1.23.13
            1 | Mozilla/5.0 (Linux; Android 10; CUBOT X30) Chrome/110.0.0.0 Mobile Safari/537.36
            1 | Mozilla/5.0 (iPhone; CPU iPhone OS 17_0 like Mac OS X) Mobile/15E148 MicroMessenger/8.0.42
            1 | okhttp/4.12.0
            """)
    void onlyPeopleCount(long expected, String userAgent) throws Exception {
        send("GET", "/posts/" + post, userAgent);

        assertThat(count("post", post)).isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(ints = {200, 304})
    void byDefaultAPageCountsForBrowsersAndForRequestsWithNoAgent(int status) throws Exception {
        for (String userAgent : List.of("Tiny Tiny RSS/24.02", "curl/8.5.0", "", CHROME)) {
            send("GET", "/articles/" + post + "?status=" + status, userAgent);
        }

        assertThat(count("article", post)).isEqualTo(2);
        assertThat(count("any-article", post)).isEqualTo(4);
    }

    @ParameterizedTest
    @CsvSource({"X-Real-IP, %s", "Forwarded, 'proto=https;For=\"%s:4711\", for=10.0.0.9'"})
    void readersBehindAProxyWhoseHeaderTheServerIgnoresCountApart(String header, String value) throws Exception {
        for (String address : List.of("192.0.2.1", "192.0.2.2", "192.0.2.1")) {
            send("GET", "/posts/" + post, CHROME, header, String.format(value, address));
        }

        assertThat(count("post", post)).isEqualTo(2);
    }

    @Test
    void browsersOnlyAlsoLeavesOutToolsAndLibraries() throws Exception {
        for (String userAgent : List.of("curl/8.5.0", "okhttp/4.12.0", "", CHROME + " Googlebot/2.1", CHROME)) {
            assertThat(send("GET", "/news/" + post, userAgent).statusCode()).isEqualTo(200);
        }

        assertThat(count("news", post)).isEqualTo(1);
    }

    @ParameterizedTest
    @CsvSource({"GET, 204, 1", "GET, 304, 1", "GET, 302, 0", "GET, 404, 0", "GET, 0, 0", "HEAD, 200, 0", "POST, 200, 0"
    })
    void onlySuccessfulRequestsOfTheMethodCount(String method, int status, long expected) throws Exception {
        send(method, "/posts/" + post + "?status=" + status, CHROME);

        assertThat(count("post", post)).isEqualTo(expected);
    }

    @Test
    void aTrailingSlashCountsWhereTheApplicationServesIt() throws Exception {
        assertThat(send("GET", "/posts/" + post + "/", CHROME).statusCode()).isEqualTo(200);
        assertThat(send("GET", "/tags/" + post + "/", CHROME).statusCode()).isEqualTo(404);
        send("GET", "/wiki/a/b/", CHROME);

        assertThat(count("post", post)).isEqualTo(1);
        assertThat(count("tag", post)).isZero();
        assertThat(count("wiki", "/a/b/")).isEqualTo(1);
    }

    @Test
    void aDownloadInRangesCountsOnceForTheRangeThatStartsAtZero() throws Exception {
        for (String range : List.of("100-199", "0200-299", "300-", "-100")) {
            assertThat(send("GET", "/files/" + post, CHROME, "Range", "bytes=" + range)
                            .statusCode())
                    .isEqualTo(206);
        }
        assertThat(count("file", post)).isZero();

        send("GET", "/files/" + post, CHROME, "Range", "bytes=0-99");

        assertThat(count("file", post)).isEqualTo(1);
    }

    @ParameterizedTest
    @CsvSource({
        "Sec-Purpose, prefetch",
        "Purpose, prefetch",
        "X-Moz, prefetch",
        "X-Sec-Purpose, prefetch",
        "HX-Preloaded, true",
        "Next-Router-Prefetch, 1",
        "X-Middleware-Prefetch, 1"
    })
    void prefetchDoesNotCount(String header, String value) throws Exception {
        send("GET", "/posts/" + post, CHROME, header, value);
        assertThat(count("post", post)).isZero();

        send("GET", "/posts/" + post, CHROME);

        assertThat(count("post", post)).isEqualTo(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"later", "done"})
    void asynchronousRequestCountsByItsFinalStatus(String when) throws Exception {
        int missing = ++lastPost;

        send("GET", "/posts/" + missing + "?" + when + "=404", CHROME);
        send("GET", "/posts/" + post + "?" + when + "=200", CHROME);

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

    @Test
    void aControllerThatRecordsGetsTheRulesForAgentsAndPrefetchesButNotThoseForMethodAndStatus() throws Exception {
        String path = "/detail?counter=detail&id=" + post;
        send("GET", path, "curl/8.5.0");
        send("GET", path, CHROME + " Kiosk/2");
        send("GET", path, CHROME, "Sec-Purpose", "prefetch;prerender");
        send("GET", path, CHROME, "Range", "bytes=100-");
        send("GET", "/detail?counter=post&id=" + post, "Googlebot/2.1");
        assertThat(count("detail", post) + count("post", post)).isZero();

        send("GET", path, CHROME);
        send("PUT", path + "&status=409", CHROME);

        assertThat(count("detail", post)).isEqualTo(2);
    }

    @Test
    void thePathAndAControllerAgreeOnWhoTheVisitorIs() throws Exception {
        send("GET", "/detail?counter=post&id=" + post, CHROME);
        assertThat(count("post", post)).isEqualTo(1);

        send("GET", "/posts/" + post, CHROME);

        assertThat(count("post", post)).isEqualTo(1);
    }
}
