package io.github.rankcache.internal.job;

import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.rankcache.internal.sql.Database;
import io.github.rankcache.testing.TestDatabase;
import java.time.Clock;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import javax.sql.DataSource;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ClockCheckTests {
    @ParameterizedTest
    @MethodSource("io.github.rankcache.testing.TestDatabase#all")
    void aDatabaseDecidesWhetherTheMachineOrRedisIsWrong(TestDatabase kind) {
        try (var sql = kind.create()) {
            var databases =
                    Map.of((DataSource) sql.dataSource(), new Database(sql.dataSource(), 4, Duration.ofSeconds(20)));
            Clock right = Clock.systemUTC();
            Clock ahead = Clock.offset(right, Duration.ofMinutes(10));
            ClockCheck onRightMachine = new ClockCheck(right, right, databases, Runnable::run);
            ClockCheck onWrongMachine = new ClockCheck(ahead, ahead, databases, Runnable::run);

            onRightMachine.compareWithRedis(ahead.millis() * 1000).join();
            onWrongMachine.compareWithRedis(right.millis() * 1000).join();

            assertThatNoException().isThrownBy(() -> {
                onRightMachine.requireAgreement(CompletableFuture::new);
                onRightMachine.requireAgreementWith(sql.dataSource());
            });
            assertThatThrownBy(() -> onWrongMachine.requireAgreement(CompletableFuture::new))
                    .hasMessageContaining("ahead of Redis's");
            assertThatThrownBy(() -> onWrongMachine.requireAgreementWith(sql.dataSource()))
                    .hasMessageContaining("ahead of the database's");
        }
    }
}
