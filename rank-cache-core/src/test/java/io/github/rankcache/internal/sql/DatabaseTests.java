package io.github.rankcache.internal.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.transaction.TransactionDefinition.ISOLATION_DEFAULT;
import static org.springframework.transaction.TransactionDefinition.ISOLATION_READ_COMMITTED;

import io.github.rankcache.internal.concurrent.StopToken;
import io.github.rankcache.internal.transaction.HostCalls;
import io.github.rankcache.testing.TestDatabase;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.transaction.support.TransactionTemplate;

class DatabaseTests {

    @ParameterizedTest
    @MethodSource("io.github.rankcache.testing.TestDatabase#all")
    void aSnapshotHidesLaterCommitsAndLeavesAServersSessionAlone(TestDatabase kind) {
        try (var host = kind.create()) {
            host.jdbc().execute("create table a (id int)");
            host.jdbc().execute("create table b (id int)");
            List<String> calls = new ArrayList<>();
            DataSource watched = new DelegatingDataSource(host.dataSource()) {
                @Override
                public Connection getConnection() throws SQLException {
                    Connection real = super.getConnection();
                    return (Connection) Proxy.newProxyInstance(
                            getClass().getClassLoader(),
                            new Class<?>[] {Connection.class},
                            (proxy, method, arguments) -> {
                                calls.add(method.getName());
                                return method.invoke(real, arguments);
                            });
                }
            };

            boolean seen = new Database(watched, 4, Duration.ofSeconds(20))
                    .streamSnapshot(StopToken.NEVER, connection -> {
                        connection.query("select id from a", Map.of(), ResultSet::next);
                        host.jdbc().execute("insert into b values (1)");
                        return connection.query("select id from b", Map.of(), ResultSet::next);
                    });

            assertThat(seen).isFalse();
            assertThat(calls.contains("setTransactionIsolation")).isEqualTo(kind == TestDatabase.H2);
        }
    }

    @Tag("full")
    @ParameterizedTest
    @CsvSource({"MYSQL, false", "MARIADB, false", "MYSQL, true", "MARIADB, true"})
    void aLevelHoldsForOurTransactionAndNotForTheNextEvenIfOursRanNothing(TestDatabase kind, boolean firewall) {
        try (var host = kind.create();
                var single = new SingleConnectionDataSource(host.url(), host.user(), "", true)) {
            host.jdbc().execute("create table a (id int)");
            Database database = new Database(single, 4, Duration.ofSeconds(20));
            if (firewall) {
                new DirectFieldAccessor(database).setPropertyValue("behindFirewall", true);
            }
            Supplier<Long> rows = () -> new JdbcTemplate(single).queryForObject("select count(*) from a", Long.class);
            Supplier<Boolean> seesLaterCommits = () -> {
                long before = rows.get();
                host.jdbc().execute("insert into a values (1)");
                return rows.get() > before;
            };

            assertThat(database.write(StopToken.NEVER, ISOLATION_READ_COMMITTED, seesLaterCommits))
                    .isTrue();
            database.write(StopToken.NEVER, ISOLATION_READ_COMMITTED, () -> "nothing");
            assertThat(database.write(StopToken.NEVER, ISOLATION_DEFAULT, seesLaterCommits))
                    .isFalse();
        }
    }

    @Test
    void aReadThroughATransactionAwareProxyLetsTheCallersTransactionCommit() {
        try (var host = TestDatabase.H2.create()) {
            host.jdbc().execute("create table post (id int)");
            Database database =
                    new Database(new TransactionAwareDataSourceProxy(host.dataSource()), 4, Duration.ofSeconds(1));

            host.transactions().executeWithoutResult(status -> {
                host.jdbc().update("insert into post values (1)");
                database.readCurrent(() -> "read");
            });
            assertThat(host.jdbc().queryForList("select id from post", Integer.class))
                    .containsExactly(1);
        }
    }

    @Test
    void aCallOfABeanLetsATransactionWithoutSynchronizationCommit() {
        try (var host = TestDatabase.H2.create()) {
            host.jdbc().execute("create table post (id int)");
            DataSourceTransactionManager manager = new DataSourceTransactionManager(host.dataSource());
            manager.setTransactionSynchronization(DataSourceTransactionManager.SYNCHRONIZATION_NEVER);
            TransactionTemplate transactions = new TransactionTemplate(manager);

            transactions.executeWithoutResult(status -> {
                host.jdbc().update("insert into post values (1)");
                new HostCalls(transactions, transactions, Optional::empty).readCurrent(() -> "read");
            });
            assertThat(host.jdbc().queryForList("select id from post", Integer.class))
                    .containsExactly(1);
        }
    }
}
