package io.github.rankcache.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatRuntimeException;

import io.github.rankcache.cache.PreloadHandler;
import io.github.rankcache.internal.settings.InvalidSettingException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

class WrongSettingTests {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            zones: UTC                                 | zones: There is no such property (its value is "UTC") | mean zone?
            boards.hot.window: 7d                      | boards.hot.window: There is no such     | mean windows?
            board.hot.windows: 7d                      | board.hot.windows: There is no such     | boards, views
            tasks.retries: 3                           | tasks.retries: There is no such         | max-attempts
            caches.post.local.max-size: 5              | caches.post.local.max-size: There is no | mean local-max-size?
            caches.post.local.ttl: 5s                  | caches.post.local.ttl: There is no      | mean local-ttl?
            views.post.path: {id: 1}                   | views.post.path.id: There is no such    | quote text
            boards.hot: 7d                             | boards.hot: "7d" stands where a group   | key and a value
            boards: [hot, cold]                        | boards: YAML read a name as 0           | Make each name a key
            caches: {"user:profile": {handler: a}}     | caches: "user:profile" is not a valid   | : user-profile.
            boards: {hot.posts: {windows: 7d}}         | boards.hot.posts.windows: There is no   | cannot have a dot
            boards: {hotPosts: {windows: 7d}}          | boards: "hotPosts" is not a valid       | : hot-posts.
            boards: {热榜: {windows: 7d}}               | boards: "热榜" is not a valid            | digits and dashes.
            boards: {no: {windows: 7d}}                | boards: YAML read a name                | quotes
            views.post.boards: {hot: 1, 热榜: 2}         | views.post.boards: "2" stands where     | key and a value
            queries: select 1                          | queries: "select 1" stands where        | key and a value
            queries: {a.b: select 1, ab: select 2}     | queries.ab: It is spelt in two ways     | Remove one
            boards.a: {"windows[1]": 7d}               | boards.a.windows[1]: "7d" comes after a gap | 0, 1, 2
            caches.a.prefix: #a:                       | caches.a.prefix: "" is blank            | in quotes
            caches.a.prefix: "a: "                     | caches.a.prefix: "a: " is blank, or has a space | Remove the space
            caches.a.prefix: 12:30                     | caches.a.prefix: YAML read the value as 750 | in quotes
            caches.a.ttl: 3600                         | caches.a.ttl: YAML read the value as 3600 | a unit
            caches.a.preload: off                      | caches.a.preload: "false" is not one of | background, none
            timeout: 2000                              | timeout: "2000" has no unit             | 10s
            timeout: soon                              | timeout: "soon" is not a duration       | 10s
            timeout: 0s                                | timeout: PT0S is out of range           | 1ms
            timeout: ${NO_SUCH_TIMEOUT}                | timeout: "${NO_SUCH_TIMEOUT}" has a placeholder | default
            zone: Beijing                              | zone: "Beijing" is not a time zone      | Asia/Shanghai
            zone: +8:00                                | zone: YAML read the value as the number | "+08:00"
            follow-interval: 5                         | follow-interval: "5" has no unit        | 10s
            follow-budget: 3                           | follow-budget: YAML read the value as 3 | in quotes
            sql-zone: Beijing                          | sql-zone: "Beijing" is not a time zone  | Asia/Shanghai
            max-buffered: 1,000                        | max-buffered: "1,000" is not a whole    | digits
            max-buffered: 1.5                          | max-buffered: "1.5" is not a whole      | digits
            first-day-of-week: mon                     | first-day-of-week: "mon" is not one of  | monday, tuesday
            boards.hot.windows: [7d, 30]               | boards.hot.windows: YAML read the value as 30 | a unit
            max-buffered: 99999999999                  | max-buffered: "99999999999" is not a    | digits
            boards.hot.roll-up: maybe                  | boards.hot.roll-up: "maybe" is neither  | true or false
            boards.hot.score: max                      | boards.hot.score: "max" is not one of   | sum, highest, lowest
            views.post.boards.hot: 0,5                 | views.post.boards.hot: "0,5" is not a number | 0.5
            boards.a: {windows: 7d, Windows: [1d]}     | boards.a.Windows[0]: It is spelt in two ways | Remove one
            boards: {a-b: {rebuild: 1h}, ab: {rebuild: 2h}} | boards.ab.rebuild: It is spelt in two ways | Remove one
            """)
    void theMessageNamesThePropertyItsValueAndTheFix(String yaml, String problem, String fix) {
        assertThatExceptionOfType(InvalidSettingException.class)
                .isThrownBy(() -> new Sources().yaml("rankcache:\n  " + yaml).bind())
                .satisfies(wrong -> {
                    assertThat(wrong.description()).startsWith("rankcache." + problem);
                    assertThat(wrong.fix()).contains(fix);
                });
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            boards.hot.windows=7days     | boards.hot.windows: "7days"
            boards.hot.rebuild=3600      | boards.hot.rebuild: "3600" has no unit
            views.post.once-per=1800     | views.post.once-per: "1800" has no unit
            boards.hot.details=missing   | boards.hot.details: There is no cache named "missing"
            boards.hot.views=missing     | boards.hot.views: There is no view counter named "missing"
            views.post.boards.Hot=1      | views.post.boards.Hot: There is no board named "Hot"
            boards.hot.query=select 1    | boards.hot.data-source: SQL is configured, but
            namespace=a{b}               | namespace: "a{b}"
            max-buffered=0               | max-buffered: 0
            lease-time=1ms               | lease-time: 1ms is too short
            boards.hot.data-source=main  | boards.hot.data-source: "main" has no effect without query
            views.post.sync-interval=5s  | views.post.sync-interval: "PT5S" has no effect without table
            follow-interval=0s           | follow-interval: PT0S
            follow-budget=3              | follow-budget: "3" is not a share
            follow-budget=0%             | follow-budget: "0%" is not a share
            follow-budget=150%           | follow-budget: "150%" is not a share
            tasks.concurrency=0          | tasks.concurrency: 0
            """)
    void whatOnlyAFeatureCanJudgeStopsStartUpToo(String setting, String problem) {
        Hosts.minimal()
                .withPropertyValues("rankcache." + setting)
                .run(context -> assertThat(context)
                        .getFailure()
                        .rootCause()
                        .isInstanceOf(InvalidSettingException.class)
                        .hasMessageStartingWith("rankcache." + problem));
    }

    @Test
    void detailsNeedACacheWithOneKeyField() {
        Hosts.minimal()
                .withBean("rows", PreloadHandler.class, () -> (PreloadHandler<Object>) Stream::empty)
                .withPropertyValues(
                        "rankcache.boards.hot.details=pair",
                        "rankcache.caches.pair.handler=rows",
                        "rankcache.caches.pair.key=a,b")
                .run(context -> assertThat(context)
                        .getFailure()
                        .rootCause()
                        .hasMessageStartingWith("rankcache.boards.hot.details: Cache pair is keyed by a, b."));
    }

    @Test
    void viewsCannotFeedABoardThatKeepsOneValue() {
        Hosts.minimal()
                .withPropertyValues("rankcache.boards.best.score=highest", "rankcache.views.post.boards.best=1")
                .run(context -> assertThat(context)
                        .getFailure()
                        .rootCause()
                        .hasMessageStartingWith("rankcache.boards.best.score: \"highest\""));
    }

    @Test
    void aWrongValueInAVariableIsRefusedAndNamesTheVariable() {
        assertThatExceptionOfType(InvalidSettingException.class)
                .isThrownBy(() -> new Sources().variables("RANKCACHE_TIMEOUT=5").bind())
                .withMessageContainingAll("rankcache.timeout: \"5\" has no unit", "RANKCACHE_TIMEOUT");
    }

    @Test
    void aWrongValueInASourceThatCannotListItsKeysIsRefusedAndNamesTheSource() {
        assertThatExceptionOfType(InvalidSettingException.class)
                .isThrownBy(() -> new Sources()
                        .yaml("rankcache.views.post.table: post")
                        .unlisted("rankcache.views.post.sync-interval=5")
                        .bind())
                .withMessageContainingAll("rankcache.views.post.sync-interval: \"5\" has no unit", "vault");
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void startUpReportsTheLineAndTheFixInsteadOfAStackTrace(@TempDir Path folder, CapturedOutput output)
            throws IOException {
        Path file = Files.writeString(folder.resolve("blog.yml"), "rankcache:\n  timeout: 5\n");

        assertThatRuntimeException()
                .isThrownBy(() ->
                        Hosts.application().lazyInitialization(true).run("--spring.config.location=" + file.toUri()));

        assertThat(output.getAll())
                .containsSubsequence(
                        "APPLICATION FAILED TO START",
                        "rankcache.timeout: \"5\" has no unit.",
                        "blog.yml] - 2:12",
                        "Action:",
                        "Use a number and a unit")
                .doesNotContain("\tat ");
    }
}
