package io.github.rankcache.web.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class VisitorsTests {

    @ParameterizedTest
    @CsvSource(textBlock = """
            192.0.2.1,                   192.0.2.1
            192.0.2.1:4711,              192.0.2.1
            ::ffff:192.0.2.1,            192.0.2.1
            [::ffff:192.0.2.1]:4711,     192.0.2.1
            2001:db8:0:1::7,             20010db800000001
            [2001:DB8:0:1:a:b:c:d]:4711, 20010db800000001
            2001:db8:0:1::7%eth9,        20010db800000001
            64:ff9b::192.0.2.1,          64:ff9b:0:0:0:0:c000:201
            unknown,                     unknown
            1:2:3,                       1:2:3
            :::,                         :::
            """)
    void aGuestIsItsAddressWithoutThePortOrItsIpv6Network(String address, String expected) {
        assertThat(Visitors.guest(address, Map.of("User-Agent", "Firefox")::get))
                .isEqualTo("guest " + expected + " Firefox");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            10.0.0.7     | 192.0.2.1, 10.0.0.3 | 192.0.2.1
            ::1          | 192.0.2.1           | 192.0.2.1
            192.0.2.1    | 192.0.2.1           | 192.0.2.1
            198.51.100.9 | 192.0.2.1           | 198.51.100.9 192.0.2.1
            """)
    void theClientThatAProxyNamesReplacesOnlyAPrivateAddress(String peer, String forwardedFor, String expected) {
        assertThat(Visitors.guest(peer, Map.of("User-Agent", "Firefox", "X-Forwarded-For", forwardedFor)::get))
                .isEqualTo("guest " + expected + " Firefox");
    }
}
