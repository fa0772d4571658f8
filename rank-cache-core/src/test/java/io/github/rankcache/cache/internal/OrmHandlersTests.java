package io.github.rankcache.cache.internal;

import static io.github.rankcache.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import com.zaxxer.hikari.HikariDataSource;
import io.github.rankcache.cache.CacheKey;
import io.github.rankcache.cache.PreloadHandler;
import io.github.rankcache.cache.PreloadedCache;
import io.github.rankcache.cache.ReadThroughHandler;
import io.github.rankcache.cache.internal.definition.Preload;
import io.github.rankcache.testing.TestDatabase;
import jakarta.persistence.CollectionTable;
import jakarta.persistence.Column;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.Id;
import jakarta.persistence.JoinColumn;
import jakarta.persistence.Table;
import java.sql.Connection;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.ibatis.annotations.Select;
import org.apache.ibatis.cursor.Cursor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.mybatis.spring.SqlSessionFactoryBean;
import org.mybatis.spring.SqlSessionTemplate;
import org.springframework.data.jpa.repository.Query;
import org.springframework.data.jpa.repository.support.JpaRepositoryFactory;
import org.springframework.data.repository.Repository;
import org.springframework.jdbc.datasource.DataSourceUtils;
import org.springframework.jdbc.support.JdbcUtils;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.orm.jpa.LocalContainerEntityManagerFactoryBean;
import org.springframework.orm.jpa.SharedEntityManagerCreator;
import org.springframework.orm.jpa.persistenceunit.PersistenceManagedTypes;
import org.springframework.orm.jpa.vendor.HibernateJpaVendorAdapter;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** Handlers as they are written with Spring Data JPA and MyBatis, whose streams need an open transaction. */
class OrmHandlersTests extends CacheTestBase {
    @Entity(name = "Article")
    @Table(name = "post")
    static class Article {
        @Id
        long id;

        String title;

        @ElementCollection
        @CollectionTable(name = "tag", joinColumns = @JoinColumn(name = "post_id"))
        @Column(name = "name")
        List<String> tags;
    }

    interface Articles extends Repository<Article, Long> {
        @Query("select a from Article a")
        Stream<Article> streamAll();

        Stream<Article> streamByIdIn(List<Long> ids);
    }

    record Summary(long id, String title, List<String> tags) {}

    record Summaries(Articles articles, EntityManager entities) implements ReadThroughHandler<Summary> {
        @Override
        public Stream<Summary> loadAll() {
            return articles.streamAll().map(article -> {
                Summary summary = summary(article);
                entities.detach(article); // or the persistence context keeps every row
                return summary;
            });
        }

        @Override
        public Stream<Summary> load(List<CacheKey> keys) {
            List<Long> ids = keys.stream()
                    .map(key -> key.parts().get(0))
                    .filter(id -> id.matches("\\d{1,18}"))
                    .map(Long::valueOf)
                    .toList();
            return articles.streamByIdIn(ids).map(Summaries::summary);
        }

        private static Summary summary(Article article) {
            return new Summary(article.id, article.title, List.copyOf(article.tags));
        }
    }

    interface PostMapper {
        @Select("select id, title from post")
        Cursor<Map<String, Object>> scan();
    }

    private EntityManagerFactory useJpa() {
        LocalContainerEntityManagerFactoryBean jpa = new LocalContainerEntityManagerFactoryBean();
        jpa.setDataSource(database.dataSource());
        jpa.setJpaVendorAdapter(new HibernateJpaVendorAdapter());
        jpa.setManagedTypes(PersistenceManagedTypes.of(Article.class.getName()));
        jpa.afterPropertiesSet();
        EntityManagerFactory factory = closing(jpa.getObject());
        transactionManager = new JpaTransactionManager(factory);
        return factory;
    }

    @Test
    void jpaStreamsWithLazyValuesAndAnOpenPersistenceContextStoresNothingOld() {
        posts(TestDatabase.H2, 2);
        sql("create table tag as select 1 as post_id, 'java' as name");
        EntityManagerFactory factory = useJpa();
        EntityManager entities = SharedEntityManagerCreator.createSharedEntityManager(factory);
        Running node = start(
                handler(new Summaries(new JpaRepositoryFactory(entities).getRepository(Articles.class), entities)));
        PreloadedCache<Summary> cache = node.registry().cache("post", Summary.class);

        assertThat(stored(1)).isEqualTo("{\"id\":1,\"title\":\"v1\",\"tags\":[\"java\"]}");
        cache.evict(2);
        assertThat(cache.getAll(List.of(2, "abc"))).containsExactly(entry(2, new Summary(2, "v1", List.of())));

        // As in a web request with open-in-view, which has read the entity before another changed it.
        try (EntityManager request = factory.createEntityManager()) {
            TransactionSynchronizationManager.bindResource(factory, new EntityManagerHolder(request));
            assertThat(request.find(Article.class, 1L).title).isEqualTo("v1");
            retitle(1, "v2");
            cache.refresh(1);
            assertThat(cache.get(1)).isPresent();
        } finally {
            TransactionSynchronizationManager.unbindResource(factory);
        }
        eventually().untilAsserted(() -> assertThat(stored(1)).contains("v2"));
    }

    @Test
    void aQueryTakesNoSecondConnectionWhileOpenInViewHoldsOne() {
        posts(TestDatabase.H2, 2);
        EntityManagerFactory factory = useJpa();
        Running node = start(postQuery().preload(Preload.NONE));
        HikariDataSource pool = database.dataSource();

        try (EntityManager request = factory.createEntityManager()) {
            TransactionSynchronizationManager.bindResource(factory, new EntityManagerHolder(request));
            assertThat(node.title(2)).isEqualTo("v1");
            assertThat(stored(2)).as("before the request has a connection").isNotNull();

            TransactionTemplate transactions = new TransactionTemplate(transactionManager);
            transactions.executeWithoutResult(status -> request.find(Article.class, 1L));
            List<Connection> otherRequests = Stream.generate(() -> closing(DataSourceUtils.getConnection(pool)))
                    .limit(pool.getMaximumPoolSize() - 1)
                    .toList();

            assertThat(node.title(1)).isEqualTo("v1");
            transactions.executeWithoutResult(status -> retitle(2, "v2"));
            node.posts().refresh(2);
            assertThat(node.title(2)).isEqualTo("v2");
            otherRequests.forEach(JdbcUtils::closeConnection);
        } finally {
            TransactionSynchronizationManager.unbindResource(factory);
        }
        eventually().untilAsserted(() -> assertThat(stored(1)).contains("v1"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aTransactionReadsAnEntityThatItHasChangedAndNotFlushed(boolean openInView) {
        posts(TestDatabase.H2, 1);
        EntityManagerFactory factory = useJpa();
        EntityManager entities = SharedEntityManagerCreator.createSharedEntityManager(factory);
        Running node = start(postQuery());

        try (EntityManager request = factory.createEntityManager()) {
            if (openInView) {
                TransactionSynchronizationManager.bindResource(factory, new EntityManagerHolder(request));
            }
            new TransactionTemplate(transactionManager).executeWithoutResult(status -> {
                entities.find(Article.class, 1L).title = "v2";
                node.posts().refresh(1);
                assertThat(node.title(1)).isEqualTo("v2");
            });
        } finally {
            TransactionSynchronizationManager.unbindResourceIfPossible(factory);
        }
    }

    @Test
    void myBatisCursorIsReadToItsEnd() throws Exception {
        posts(TestDatabase.H2, 300);
        SqlSessionFactoryBean myBatis = new SqlSessionFactoryBean();
        myBatis.setDataSource(database.dataSource());
        myBatis.getObject().getConfiguration().addMapper(PostMapper.class);
        PostMapper mapper = new SqlSessionTemplate(myBatis.getObject()).getMapper(PostMapper.class);

        PreloadHandler<Map<String, Object>> handler =
                () -> StreamSupport.stream(mapper.scan().spliterator(), false);
        Running node = start(handler(handler));

        assertThat(dataKeys()).hasSize(300);
        assertThat(node.posts().get(300)).contains(new Post(300, "v1"));
    }
}
