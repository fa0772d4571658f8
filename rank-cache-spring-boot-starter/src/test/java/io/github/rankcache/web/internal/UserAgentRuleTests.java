package io.github.rankcache.web.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rankcache.web.internal.UserAgentRule.BrowsersOnly;
import io.github.rankcache.web.internal.UserAgentRule.Counts;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UserAgentRuleTests {

    private static final String ENGINE = "AppleWebKit/537.36 (KHTML, like Gecko) Chrome/126.0.0.0 Safari/537.36";

    private final UserAgentRule byDefault = new UserAgentRule("property", null, BrowsersOnly.AUTO);
    private final UserAgentRule browsersOnly = new UserAgentRule("property", null, BrowsersOnly.TRUE);

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            browser | Mozilla/5.0 (Windows NT 10.0; Win64; x64) ENGINE Edg/126.0.0.0
            browser | Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0
            browser | Mozilla/4.0 (compatible; MSIE 8.0; Windows NT 6.1; Google-TR-5.7)
            browser | Mozilla/5.0 (Linux; Android 13; CUBOT KingKong 9) ENGINE
            browser | Mozilla/5.0 (Linux; Android 7.0; M bot 60 Build/NRD90M; wv) ENGINE
            browser | Mozilla/5.0 (Linux; Android 14; K) ENGINE (Ecosia android@126.0.0.0)
            browser | Mozilla/5.0 (Linux; Android 14; wv) ENGINE CamScanner/6.1 Channel/google-play
            browser | Mozilla/5.0 (Linux; Android 14; wv) ENGINE MicroMessenger/8.0.49 NetType/WIFI
            browser | Opera/9.80 (Android; Opera Mini/78.0) Presto/2.12
            browser | Lynx/2.9.0 libwww-FM/2.14
            tool    | curl/8.5.0
            tool    | python-requests/2.32.3
            tool    | okhttp/4.12.0
            tool    | Dart/3.4 (dart:io)
            tool    | Dalvik/2.1.0 (Linux; U; Android 14; Pixel 8 Build/AP2A)
            tool    | Baby%20Monitor/3 CFNetwork/1496.0.7 Darwin/23.5.0
            tool    | Mozilla/5.0
            tool    | Mozilla/5.0 (Windows NT; Windows NT 10.0; en-US) WindowsPowerShell/5.1
            tool    | Mozilla/5.0 (compatible; FeedReader/2.0) ENGINE
            tool    | Mozilla/5.0 (X11; Linux x86_64) ENGINE (research; abuse@example.org)
            robot   | Uptime-Kuma/1.23.13
            robot   | Blackbox Exporter/0.25.0
            robot   | ELB-HealthChecker/2.0
            robot   | Mozilla/5.0 (Linux; Android 6.0.1; Nexus 5X Build/MMB29P) ENGINE (compatible; Googlebot/2.1)
            robot   | Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 HeadlessChrome/126.0.0.0
            robot   | Mozilla/5.0 (X11; Linux x86_64) ENGINE (+https://example.org/about)
            robot   | Mediapartners-Google
            """)
    void robotsNeverCountAndToolsOnlyForAnApi(String kind, String header) {
        String userAgent = header.replace("ENGINE", ENGINE);

        assertThat(byDefault.verdict(userAgent))
                .isEqualTo(Map.of("browser", Counts.ALWAYS, "tool", Counts.UNLESS_HTML, "robot", Counts.NEVER)
                        .get(kind));
        assertThat(browsersOnly.verdict(userAgent)).isEqualTo(kind.equals("browser") ? Counts.ALWAYS : Counts.NEVER);
    }

    @Test
    void aRequestWithoutTheHeaderIsNoBrowser() {
        assertThat(byDefault.verdict(null)).isEqualTo(Counts.ALWAYS);
        assertThat(browsersOnly.verdict(null)).isEqualTo(Counts.NEVER);
    }

    @Test
    void noneSwitchesOffTheRobotsButNotBrowsersOnly() {
        UserAgentRule rule = new UserAgentRule("property", "None", BrowsersOnly.TRUE);

        assertThat(rule.verdict("Mozilla/5.0 " + ENGINE + " HeadlessChrome/126"))
                .isEqualTo(Counts.ALWAYS);
        assertThat(rule.verdict("curl/8.5.0")).isEqualTo(Counts.NEVER);
    }
}
