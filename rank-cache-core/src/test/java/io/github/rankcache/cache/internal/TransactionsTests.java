package io.github.rankcache.cache.internal;

import static io.github.rankcache.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.github.rankcache.cache.internal.definition.Preload;
import io.github.rankcache.internal.transaction.TransactionListener;
import io.github.rankcache.testing.FaultyProxy;
import io.github.rankcache.testing.TestDatabase;
import io.github.rankcache.testing.TestRedis;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.core.ColumnMapRowMapper;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionSystemException;
import org.springframework.transaction.support.DefaultTransactionStatus;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

class TransactionsTests extends CacheTestBase {
    @ParameterizedTest
    @MethodSource(DATABASES)
    void evictTakesEffectAfterACommitAndNeverAfterARollback(TestDatabase kind) {
        posts(kind, 1);
        Running node = start(postQuery());

        database.transactions().executeWithoutResult(status -> {
            retitle(1, "rolled back");
            node.posts().evict(1);
            status.setRollbackOnly();
        });
        assertThat(stored(1)).contains("v1");

        inTransaction(() -> {
            retitle(1, "v2");
            node.posts().evict(1);
            assertThat(async(() -> node.title(1)).join()).isEqualTo("v1");
        });
        assertThat(node.title(1)).isEqualTo("v2");
    }

    @Test
    void rollbackToASavepointForgetsItsCalls() {
        posts(TestDatabase.H2, 2);
        Running node = start(postQuery());
        TransactionTemplate nested = database.transactions();
        nested.setPropagationBehavior(TransactionDefinition.PROPAGATION_NESTED);

        inTransaction(() -> {
            node.posts().evict(1);
            nested.executeWithoutResult(status -> {
                node.posts().evict(2);
                status.setRollbackOnly();
            });
        });

        assertThat(dataKeys()).containsExactly(key(2));
    }

    @ParameterizedTest
    @MethodSource(DATABASES)
    void whatIsReadInsideATransactionIsNotStored(TestDatabase kind) {
        posts(kind, 1);
        Running node = start(postQuery().preload(Preload.NONE).local(true));

        database.transactions().executeWithoutResult(status -> {
            retitle(1, "uncommitted");
            assertThat(node.title(1)).isEqualTo("uncommitted");
            assertThat(stored(1)).isNull();
            status.setRollbackOnly();
        });

        eventually().untilAsserted(() -> assertThat(stored(1)).contains("v1"));
        assertThat(node.title(1)).isEqualTo("v1");
    }

    @Test
    void refreshAndMissInATransactionNeedNoSecondConnection() {
        open(TestDatabase.H2);
        database.dataSource().setMaximumPoolSize(1);
        sql("create table post as select 1 as id, cast('v1' as varchar(9)) as title");
        Running node = start(postQuery());

        inTransaction(() -> {
            retitle(1, "v2");
            assertThat(node.title(2)).isNull();
            node.posts().refresh(1);
        });

        eventually().untilAsserted(() -> assertThat(stored(1)).contains("v2"));
        assertThat(node.part().activities().get("load").failures()).isZero();
    }

    @Test
    void callAfterTheCommitTakesEffectBeforeTheTransactionReturns() {
        posts(TestDatabase.H2, 1);
        Running node = start(postQuery());

        inTransaction(() -> {
            retitle(1, "v2");
            TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                @Override
                public void afterCompletion(int status) {
                    node.posts().refresh(1);
                }
            });
        });

        assertThat(node.title(1)).isEqualTo("v2");
    }

    @Test
    void reloadInsideATransactionSeesOnlyWhatIsCommitted() {
        posts(TestDatabase.H2, 1);
        List<Boolean> readOnly = new CopyOnWriteArrayList<>();
        Running node = start(handler(() -> database.jdbc()
                .queryForStream("select * from post", new ColumnMapRowMapper())
                .onClose(() -> {
                    readOnly.add(TransactionSynchronizationManager.isCurrentTransactionReadOnly());
                })));

        inTransaction(() -> {
            retitle(1, "uncommitted");
            node.reload();
        });

        assertThat(node.title(1)).isEqualTo("v1");
        assertThat(readOnly).containsExactly(true, true);
    }

    @ParameterizedTest
    @MethodSource(DATABASES)
    void aTransactionReadsTheRowsThatItHasRefreshedOrEvicted(TestDatabase kind) {
        posts(kind, 4);
        Running node = start(postQuery().local(true));
        List<Integer> all = List.of(1, 2, 3, 4);
        assertThat(node.posts().getAll(all)).hasSize(4);

        database.transactions().executeWithoutResult(status -> {
            sql("update post set title = 'mine'");
            sql("delete from post where id = 3");
            node.posts().refresh(1);
            node.posts().evict(2);
            node.posts().refresh(3);

            assertThat(node.title(1)).isEqualTo("mine");
            assertThat(node.posts().getAll(all).values())
                    .containsExactly(new Post(1, "mine"), new Post(2, "mine"), new Post(4, "v1"));
            assertThat(async(() -> node.title(1)).join()).isEqualTo("v1");
            status.setRollbackOnly();
        });

        long loads = node.loads();
        assertThat(node.posts().getAll(all).values()).extracting(Post::title).containsExactly("v1", "v1", "v1", "v1");
        assertThat(node.loads()).isEqualTo(loads);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aCommitWhoseReplyWasLostEvicts(boolean takenForARollback) {
        posts(TestDatabase.H2, 1);
        Running node = start(postQuery());
        DataSourceTransactionManager unsure = new DataSourceTransactionManager(database.dataSource()) {
            @Override
            protected void doCommit(DefaultTransactionStatus status) {
                super.doCommit(status);
                throw new TransactionSystemException("The connection was lost");
            }
        };
        // JpaTransactionManager does this.
        unsure.setRollbackOnCommitFailure(takenForARollback);
        TransactionListener.attach(unsure);

        assertThatExceptionOfType(TransactionSystemException.class)
                .isThrownBy(() -> new TransactionTemplate(unsure).executeWithoutResult(status -> {
                    retitle(1, "v2");
                    node.posts().refresh(1);
                }));

        assertThat(node.title(1)).isEqualTo("v2");
    }

    @Test
    void theCallsOfOneTransactionShareAFewRoundTrips() {
        redis = closing(TestRedis.start());
        posts(TestDatabase.H2, 1000);
        FaultyProxy proxy = closing(FaultyProxy.to(redis.port()));
        Running node = start(postQuery(), redis.newConnectionFactory(proxy));
        int before = proxy.requests();

        inTransaction(() -> IntStream.rangeClosed(1, 1000).forEach(node.posts()::evict));

        assertThat(proxy.requests() - before).isLessThan(100);
        assertThat(dataKeys()).isEmpty();
    }
}
