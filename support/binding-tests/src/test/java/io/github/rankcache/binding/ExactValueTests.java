package io.github.rankcache.binding;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonFormat;
import io.github.rankcache.RankCacheException;
import io.github.rankcache.cache.PreloadRegistry;
import io.github.rankcache.rank.RankEntry;
import io.github.rankcache.rank.RankService;
import java.math.BigInteger;
import java.sql.Timestamp;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.YearMonth;
import java.util.Date;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A property has the value of its column, or reading throws. */
class ExactValueTests extends BindingTestBase {

    record Numbers(
            byte b, Short s, int i, Long l, BigInteger big, float f, double d, boolean flag, List<Integer> many) {}

    @ParameterizedTest
    @ValueSource(
            strings = {
                "12.50 i",
                "12.50 l",
                "12.50 s",
                "12.50 big",
                "200 b",
                "40000 s",
                "3000000000 i",
                "9223372036854775808 l",
                "16777217 f",
                "1e60 f",
                "9007199254740993 d",
                "0.12345678901234567890 d",
                "2 flag",
                "json '[1.5]' many"
            })
    void numberThatDoesNotFitIsAnError(String column) {
        assertUnreadable(column, Numbers.class, "Numbers");
    }

    @Test
    void numberThatFitsBinds() {
        assertThat(selected(
                        "-128 b, true s, 12.00 i, '12.0' l, 1e20 big, 0.1 f, 19.90 d, 1.0 flag, json '[1.0]' many",
                        Numbers.class))
                .isEqualTo(new Numbers(
                        (byte) -128, (short) 1, 12, 12L, BigInteger.TEN.pow(20), 0.1f, 19.9, true, List.of(1)));
        assertThat(selected("cast(1 as double precision) / 3 d, cast(0.1 as real) f, '' l", Numbers.class))
                .extracting("d", "f", "l")
                .containsExactly(1.0 / 3, 0.1f, null);
    }

    record Times(Instant instant, Date date, LocalDate born, LocalTime opens, Duration lasts) {}

    @ParameterizedTest
    @ValueSource(strings = {"1709258400 instant", "1709258400000 date", "19783 born", "300 lasts", "1.5 lasts"})
    void unitOfANumberIsNotGuessed(String column) {
        assertUnreadable(column, Times.class, "unit", "in the query");
    }

    @Test
    void unitThatThePropertyDeclaresIsUsed() {
        record Declared(
                @JsonFormat(shape = JsonFormat.Shape.NUMBER) Date date,
                @JsonFormat(pattern = "yyyyMMdd") LocalDate born) {}

        assertThat(selected("1709258400000 date, '20240301' born", Declared.class))
                .isEqualTo(new Declared(new Date(1709258400000L), LocalDate.of(2024, 3, 1)));
    }

    static class Money {
        private long cents;
    }

    static class Wallet {
        private Money balance;
    }

    @Test
    void fieldWithNoAccessorIsFilledWhateverItsClass() {
        assertThat(selected("json '{\"cents\":5}' balance", Wallet.class).balance.cents)
                .isEqualTo(5);
    }

    @Test
    void timeStampIsNotCutToADateOrATime() {
        assertUnreadable("timestamp '2024-03-01 08:09:10' born", Times.class, "LocalDate");
        assertUnreadable("timestamp '2024-03-01 08:09:10' opens", Times.class, "LocalTime");
        assertThat(selected("timestamp '2024-03-01 00:00:00' born", Times.class).born())
                .isEqualTo("2024-03-01");
    }

    record Shown(
            long id,
            @JsonFormat(pattern = "yyyy-MM-dd HH:mm") LocalDateTime local,
            @JsonFormat(pattern = "yyyy-MM-dd'T'HH:mm") Date date,
            @JsonFormat(pattern = "yyyy-MM-dd") List<LocalDateTime> many,
            @JsonFormat(shape = JsonFormat.Shape.NUMBER_INT) Instant instant,
            @JsonFormat(pattern = "MINUTES") Duration lasts,
            @JsonFormat(pattern = "MM/yy") YearMonth expires) {}

    @Test
    void formatOfAHandlersObjectCutsNothingOff() {
        LocalDateTime time = LocalDateTime.parse("2024-03-01T08:09:10.123456");
        Shown row = new Shown(
                1,
                time,
                new Date(1709258410123L),
                List.of(time),
                Instant.ofEpochSecond(1709258410, 7),
                Duration.ofSeconds(90),
                YearMonth.of(1999, 3));

        assertThat(handled(row, Shown.class)).isEqualTo(row);
    }

    @Test
    void twoColumnsForOnePropertyAreAnError() {
        record User(String userName) {}

        assertUnreadable("'a' user_name, 'b' username", User.class, "userName", "Leave one out");
    }

    @Test
    void sqlZoneIsTheZoneOfATimeStampAndDetailsBindAsTheCacheDoes() {
        record Row(Instant instant, OffsetDateTime zoned, Date date, Timestamp stamp, LocalDateTime local) {}
        record Lossy(int price) {}
        Instant instant = Instant.parse("2024-03-01T02:24:10Z");
        Row expected = new Row(
                instant,
                OffsetDateTime.parse("2024-03-01T08:09:10+05:45"),
                Date.from(instant),
                Timestamp.from(instant),
                LocalDateTime.parse("2024-03-01T08:09:10"));

        try (var application = start(Map.of(
                "rankcache.sql-zone", "Asia/Kathmandu",
                "rankcache.caches.row.query",
                        "select 1 id, t instant, t zoned, t date, t stamp, t local, 12.50 price"
                                + " from (select timestamp '2024-03-01 08:09:10' t)",
                "rankcache.boards.top.query", "select 1 id, 1 points",
                "rankcache.boards.top.details", "row"))) {
            RankEntry entry = application
                    .getBean(RankService.class)
                    .board("top")
                    .window("all")
                    .top(1)
                    .get(0);

            assertThat(application
                            .getBean(PreloadRegistry.class)
                            .cache("row", Row.class)
                            .get(1))
                    .contains(expected);
            assertThat(entry.details(Row.class)).isEqualTo(expected);
            assertThatThrownBy(() -> entry.details(Lossy.class))
                    .isInstanceOf(RankCacheException.class)
                    .hasMessageContaining("12.50");
        }
    }
}
