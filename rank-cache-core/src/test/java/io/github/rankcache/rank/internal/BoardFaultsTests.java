package io.github.rankcache.rank.internal;

import static io.github.rankcache.rank.internal.TestBoard.windows;
import static io.github.rankcache.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.rankcache.RankCacheException;
import io.github.rankcache.internal.concurrent.Futures;
import io.github.rankcache.internal.transaction.TransactionListener;
import io.github.rankcache.rank.RankEvent;
import io.github.rankcache.testing.Database;
import io.github.rankcache.testing.FaultyProxy;
import io.github.rankcache.testing.RedisStack;
import io.github.rankcache.testing.RedisStack.Driver;
import io.github.rankcache.testing.RedisStack.Topology;
import io.github.rankcache.testing.TestDatabase;
import io.github.rankcache.testing.TestRedis;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

class BoardFaultsTests extends BoardTestBase {
    @Test
    void writesWaitForTheCommitAndVanishWithARollback() {
        TestBoard node = start("7d");
        Database database = closing(TestDatabase.H2.create());
        TransactionTemplate nested = new TransactionTemplate(database.transactionManager());
        nested.setPropagationBehavior(TransactionDefinition.PROPAGATION_NESTED);
        TransactionTemplate separate = new TransactionTemplate(database.transactionManager());
        separate.setPropagationBehavior(TransactionDefinition.PROPAGATION_REQUIRES_NEW);

        database.transactions().executeWithoutResult(outer -> {
            node.board.add("kept", 1);
            node.board.add("removed", 1);
            nested.executeWithoutResult(savepoint -> {
                node.board.add("savepoint", 1);
                node.board.remove("kept");
                savepoint.setRollbackOnly();
            });
            node.board.remove("removed");
            assertThat(node.board.size()).isZero();
        });
        database.transactions().executeWithoutResult(outer -> {
            node.board.clear();
            separate.executeWithoutResult(inner -> node.board.add("separate", 2));
            node.board.add("rolled back", 1);
            outer.setRollbackOnly();
        });
        database.transactions()
                .executeWithoutResult(outer ->
                        TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                            @Override
                            public void afterCommit() {
                                node.board.add("after", 3);
                            }
                        }));
        assertThat(node.top("7d")).containsExactly("1:after=3", "2:separate=2", "3:kept=1");
    }

    @Test
    void manyThreadsOnTwoNodesAddUpExactly() {
        List<TestBoard> nodes = List.of(start("7d"), start("7d"));
        ExecutorService threads = Executors.newFixedThreadPool(16);
        Futures.all(IntStream.range(0, 16)
                        .mapToObj(thread -> CompletableFuture.runAsync(
                                () -> {
                                    TestBoard node = nodes.get(thread % 2);
                                    for (int i = 0; i < 5000; i++) {
                                        node.board.add(i % 50, 1);
                                        if (i % 500 == 0) {
                                            node.ranks.flush();
                                        }
                                    }
                                    node.ranks.flush();
                                },
                                threads))
                        .toList())
                .join();
        threads.shutdown();
        assertThat(nodes.get(0).board.top(99)).hasSize(50).allMatch(entry -> entry.score() == 1600);
    }

    @Test
    void aFullRedisStillAnswersReads() {
        TestRedis own = closing(TestRedis.start());
        TestBoard node = closing(new TestBoard(own.connectionFactory(), settings, clock, windows("7d")))
                .start();
        node.board.add(1, 1);
        node.ranks.flush();

        own.masters().forEach(master -> master.call("CONFIG", "SET", "maxmemory", 1));
        node.board.add(1, 1);
        assertThat(node.top("7d")).containsExactly("1:1=1");

        own.masters().forEach(master -> master.call("CONFIG", "SET", "maxmemory", 0));
        eventually().untilAsserted(() -> assertThat(node.top("7d")).containsExactly("1:1=2"));
    }

    @Test
    void aFullBufferRefusesAWriteBeforeTheCommitAndNotAfterIt() {
        TestRedis own = closing(TestRedis.start());
        TestBoard node = closing(new TestBoard(
                        own.connectionFactory(),
                        settings.toBuilder()
                                .timeout(Duration.ofSeconds(1))
                                .maxBuffered(1)
                                .build(),
                        clock,
                        windows("7d")))
                .start();
        own.stop();
        node.board.add(1, 1);

        var manager = new DataSourceTransactionManager(
                closing(TestDatabase.H2.create()).dataSource());
        TransactionListener.attach(manager);
        new TransactionTemplate(manager).executeWithoutResult(status -> {
            assertThatThrownBy(() -> node.board.add(2, 2)).hasMessageContaining("max-buffered");
            TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                @Override
                public void afterCommit() {
                    node.board.add(3, 3);
                }
            });
        });

        own.restartEmpty();
        eventually()
                .ignoreExceptions()
                .untilAsserted(() -> assertThat(node.top("7d")).containsExactly("1:3=3", "2:1=1"));
    }

    @Test
    void aWriteWhoseReplyIsLostCountsOnce() {
        TestRedis own = closing(TestRedis.start());
        FaultyProxy proxy = closing(FaultyProxy.to(own.port()));
        TestBoard node = closing(new TestBoard(own.newConnectionFactory(proxy), settings, clock, windows("7d")));
        node.board.add(1, 1);
        node.ranks.flush();
        proxy.dropNextReply();
        node.board.add(1, 1);
        eventually().ignoreExceptions().untilAsserted(node.ranks::flush);
        own.masters().get(0).call("SCRIPT", "FLUSH");
        node.board.add(1, 1);
        assertThat(node.top("7d")).containsExactly("1:1=3");
        assertThat(proxy.faults()).isOne();
    }

    /** Jedis reports the lost reply, where Lettuce would send that one script again by itself. */
    @Test
    void aBatchOfSeveralScriptsCountsOnceWhenOneReplyIsLost() {
        TestRedis own = closing(TestRedis.start(
                RedisStack.configured().with(Topology.STANDALONE).with(Driver.JEDIS)));
        FaultyProxy proxy = closing(FaultyProxy.to(own.port()));
        settings = settings.toBuilder().flushInterval(Duration.ofHours(1)).build();
        TestBoard node = closing(new TestBoard(own.newConnectionFactory(proxy), settings, clock, windows("7d")));
        node.board.add(0, 1);
        node.ranks.flush();

        proxy.dropReplyTo("/2\"");
        IntStream.range(1, 2000).forEach(id -> node.board.add(id, 1));
        eventually().ignoreExceptions().untilAsserted(node.ranks::flush);

        assertThat(proxy.faults()).isOne();
        assertThat(node.board.top(3000)).hasSize(2000).allMatch(entry -> entry.score() == 1);
    }

    @Test
    void anOutageRepeatsTheLastAnswerAndAnEmptyRedisIsRefilledOnce() {
        TestRedis own = closing(TestRedis.start());
        List<RankEvent> events = new CopyOnWriteArrayList<>(List.of(RankEvent.of(1, 1, daysAgo(1))));
        TestBoard node = closing(new TestBoard(
                        own.connectionFactory(),
                        settings.toBuilder()
                                .timeout(Duration.ofSeconds(1))
                                .maxBuffered(2)
                                .build(),
                        clock,
                        windows("7d").source((since, until) -> events.stream())))
                .start();
        eventually()
                .ignoreExceptions()
                .untilAsserted(() -> assertThat(node.top("7d")).containsExactly("1:1=1"));

        own.stop();
        for (int post = 2; post <= 3; post++) {
            events.add(RankEvent.of(post, post, clock.instant()));
            node.board.add(post, post);
        }
        assertThat(node.top("7d")).containsExactly("1:1=1");
        assertThatThrownBy(() -> node.board.find(1)).isInstanceOf(RankCacheException.class);
        assertThatThrownBy(() -> node.board.add(4, 1))
                .isInstanceOf(RankCacheException.class)
                .hasMessageContaining("max-buffered");

        own.restartEmpty();
        eventually().untilAsserted(() -> assertThat(node.top("7d")).containsExactly("1:3=3", "2:2=2", "3:1=1"));
    }
}
