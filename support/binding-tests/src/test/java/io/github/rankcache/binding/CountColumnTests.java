package io.github.rankcache.binding;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.baomidou.mybatisplus.annotation.FieldStrategy;
import com.baomidou.mybatisplus.annotation.TableField;
import com.baomidou.mybatisplus.annotation.TableName;
import com.baomidou.mybatisplus.core.MybatisConfiguration;
import com.baomidou.mybatisplus.core.mapper.BaseMapper;
import io.github.rankcache.view.ViewCounter;
import jakarta.persistence.Column;
import jakarta.persistence.Embeddable;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.Id;
import jakarta.persistence.MappedSuperclass;
import jakarta.persistence.PersistenceConfiguration;
import jakarta.persistence.Table;
import java.util.Map;
import lombok.Data;
import org.apache.ibatis.mapping.Environment;
import org.apache.ibatis.session.SqlSession;
import org.apache.ibatis.session.SqlSessionFactory;
import org.apache.ibatis.session.defaults.DefaultSqlSessionFactory;
import org.apache.ibatis.transaction.jdbc.JdbcTransactionFactory;
import org.hibernate.annotations.DynamicUpdate;
import org.hibernate.annotations.Immutable;
import org.hibernate.boot.model.naming.PhysicalNamingStrategySnakeCaseImpl;
import org.hibernate.engine.jdbc.connections.internal.DataSourceConnectionProvider;
import org.hibernate.engine.jdbc.connections.spi.AbstractMultiTenantConnectionProvider;
import org.hibernate.engine.jdbc.connections.spi.ConnectionProvider;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.ComponentScan.Filter;
import org.springframework.context.annotation.FilterType;
import org.springframework.data.annotation.ReadOnlyProperty;
import org.springframework.data.jdbc.repository.config.EnableJdbcRepositories;
import org.springframework.data.relational.core.mapping.Embedded;
import org.springframework.data.relational.core.mapping.InsertOnlyProperty;
import org.springframework.data.repository.CrudRepository;

/** An entity that is loaded, and saved after a sync, must not write its old count back. */
class CountColumnTests extends BindingTestBase {
    private static final Map<String, String> COUNTER = Map.of("rankcache.views.post.table", "blog_post");

    @BeforeEach
    void createPost() {
        DATABASE.jdbc().execute("""
                drop table if exists blog_post;
                create table blog_post (id bigint primary key, title varchar(9), view_count bigint);
                insert into blog_post values (1, 'old', 0)""");
    }

    private static void assertViewsSurvive(ConfigurableApplicationContext application, Runnable save) {
        var views = application.getBean(ViewCounter.class).views("post");
        for (int i = 0; i < 50; i++) {
            views.record(1);
        }
        views.sync();
        save.run();

        assertThat(DATABASE.jdbc().queryForObject("select title || view_count from blog_post", String.class))
                .isEqualTo("new50");
    }

    private static void assertStops(SpringApplicationBuilder application, String property, String annotation) {
        assertThatThrownBy(() -> application.run().close())
                .rootCause()
                .hasMessageContainingAll("rankcache.views.post.count-column", property, annotation);
    }

    @MappedSuperclass
    static class Titled {
        @Id
        long id;

        String title;
    }

    @Entity(name = "BlogPost")
    static class ByConvention extends Titled {
        long viewCount;
    }

    @Entity
    @DynamicUpdate
    @Table(name = "`BLOG_POST`", schema = "public")
    static class Renamed extends Titled {
        @Column(name = "`VIEW_COUNT`")
        long hits;
    }

    @Embeddable
    static class Statistics {
        long viewCount;
    }

    @Entity
    @Table(name = "blog_post")
    static class Nesting extends Titled {
        Statistics statistics;
    }

    private static EntityManagerFactory hibernate(Class<?>... entities) {
        PersistenceConfiguration jpa = new PersistenceConfiguration("counts")
                .property("jakarta.persistence.nonJtaDataSource", DATABASE.dataSource())
                .property("hibernate.physical_naming_strategy", new PhysicalNamingStrategySnakeCaseImpl());
        for (Class<?> entity : entities) {
            jpa.managedClass(entity);
        }
        return jpa.createEntityManagerFactory();
    }

    @ParameterizedTest
    @CsvSource({"ByConvention, viewCount", "Renamed, hits", "Nesting, statistics.viewCount"})
    void jpaEntityThatUpdatesTheCountStopsStartUp(String entity, String property) throws Exception {
        try (EntityManagerFactory hibernate = hibernate(Class.forName(getClass().getName() + "$" + entity))) {
            assertStops(application(COUNTER, hibernate), entity + "." + property, "updatable = false");
        }
    }

    @Entity
    @Table(name = "blog_post")
    static class Guarded extends Titled {
        @Column(updatable = false)
        long viewCount;
    }

    @Entity
    @Table(name = "blog_post")
    static class WithoutCount extends Titled {}

    @Entity
    @Immutable
    @Table(name = "blog_post")
    static class Summary extends Titled {
        long viewCount;
    }

    @Entity
    static class Video extends Titled {
        long viewCount;
    }

    @Test
    void jpaEntitiesThatLeaveTheCountAloneStart() {
        try (EntityManagerFactory hibernate = hibernate(Guarded.class, WithoutCount.class, Summary.class, Video.class);
                var application = start(COUNTER, hibernate)) {
            Guarded post = hibernate.callInTransaction(entities -> entities.find(Guarded.class, 1L));
            post.title = "new";

            assertViewsSurvive(application, () -> hibernate.runInTransaction(entities -> entities.merge(post)));
        }
    }

    @Test
    void aTableOfTheSameNameInAnotherSchemaIsAnotherTable() {
        DATABASE.jdbc().execute("""
                create schema if not exists archive;
                create table if not exists archive.blog_post (id bigint primary key, view_count bigint)""");
        try (EntityManagerFactory hibernate = hibernate(ByConvention.class)) {
            start(Map.of("rankcache.views.post.table", "archive.blog_post"), hibernate)
                    .close();
            assertStops(
                    application(Map.of("rankcache.views.post.table", "public.blog_post"), hibernate),
                    "viewCount",
                    "updatable = false");
        }
    }

    @Test
    void hibernateWithAConnectionForEachTenantIsRefusedUnlessTheDataSourceIsNamed() {
        DataSourceConnectionProvider connections = new DataSourceConnectionProvider();
        connections.configure(Map.of("hibernate.connection.datasource", DATABASE.dataSource()));
        AbstractMultiTenantConnectionProvider<Object> byTenant = new AbstractMultiTenantConnectionProvider<>() {
            @Override
            protected ConnectionProvider getAnyConnectionProvider() {
                return connections;
            }

            @Override
            protected ConnectionProvider selectConnectionProvider(Object tenant) {
                return connections;
            }
        };
        try (EntityManagerFactory hibernate = new PersistenceConfiguration("tenants")
                .property("hibernate.multi_tenant_connection_provider", byTenant)
                .managedClass(WithoutCount.class)
                .createEntityManagerFactory()) {
            assertThatThrownBy(() -> start(COUNTER, hibernate).close())
                    .hasStackTraceContaining("Hibernate chooses")
                    .hasStackTraceContaining("rankcache.views.post.data-source");
            start(Map.of("rankcache.views.post.table", "blog_post", "rankcache.data-source", "dataSource"), hibernate)
                    .close();
        }
    }

    @Data
    static class BlogPost {
        private Long id;
        private Long viewCount;
    }

    @Data
    @TableName("blog_post")
    static class NeverUpdated {
        private Long id;
        private String title;

        @TableField(updateStrategy = FieldStrategy.NEVER)
        private Long viewCount;
    }

    @Data
    @TableName("blog_post")
    static class NotAColumn {
        private Long id;

        @TableField(exist = false)
        private Long viewCount;
    }

    interface BlogPosts extends BaseMapper<BlogPost> {}

    interface NeverUpdatedPosts extends BaseMapper<NeverUpdated> {}

    interface UncountedPosts extends BaseMapper<NotAColumn> {}

    private static SqlSessionFactory myBatisPlus(Class<?>... mappers) {
        MybatisConfiguration settings =
                new MybatisConfiguration(new Environment("test", new JdbcTransactionFactory(), DATABASE.dataSource()));
        for (Class<?> mapper : mappers) {
            settings.addMapper(mapper);
        }
        return new DefaultSqlSessionFactory(settings);
    }

    @Test
    void myBatisPlusEntityStartsOnlyIfItLeavesTheCountAlone() {
        assertStops(application(COUNTER, myBatisPlus(BlogPosts.class)), "BlogPost.viewCount", "FieldStrategy.NEVER");

        SqlSessionFactory sessions = myBatisPlus(NeverUpdatedPosts.class, UncountedPosts.class);
        try (var application = start(COUNTER, sessions);
                SqlSession session = sessions.openSession(true)) {
            NeverUpdatedPosts posts = session.getMapper(NeverUpdatedPosts.class);
            NeverUpdated post = posts.selectById(1L);
            post.setTitle("new");

            assertViewsSurvive(application, () -> posts.updateById(post));
        }
    }

    /** Each entity is found through its repository alone, and its table by its name. */
    interface Aggregates extends CrudRepository<Aggregates.BlogPost, Long> {
        record BlogPost(
                @org.springframework.data.annotation.Id Long id, long viewCount) {}
    }

    interface PrefixedPosts extends CrudRepository<PrefixedPosts.BlogPost, Long> {
        record Tally(long count) {}

        record BlogPost(
                @org.springframework.data.annotation.Id Long id,
                @Embedded.Empty(prefix = "view_") Tally views) {}
    }

    interface InsertOnlyPosts extends CrudRepository<InsertOnlyPosts.BlogPost, Long> {
        record BlogPost(
                @org.springframework.data.annotation.Id Long id,
                String title,
                @InsertOnlyProperty long viewCount) {}
    }

    interface ReadOnlyPosts extends CrudRepository<ReadOnlyPosts.BlogPost, Long> {
        record BlogPost(
                @org.springframework.data.annotation.Id Long id,
                @ReadOnlyProperty long viewCount) {}
    }

    @EnableJdbcRepositories(
            considerNestedRepositories = true,
            includeFilters = @Filter(type = FilterType.ASSIGNABLE_TYPE, classes = Aggregates.class))
    static class WithAggregate {}

    @EnableJdbcRepositories(
            considerNestedRepositories = true,
            includeFilters = @Filter(type = FilterType.ASSIGNABLE_TYPE, classes = PrefixedPosts.class))
    static class WithPrefixed {}

    @EnableJdbcRepositories(
            considerNestedRepositories = true,
            includeFilters =
                    @Filter(
                            type = FilterType.ASSIGNABLE_TYPE,
                            classes = {InsertOnlyPosts.class, ReadOnlyPosts.class}))
    static class WithGuarded {}

    @Test
    void springDataJdbcEntityStartsOnlyIfItLeavesTheCountAlone() {
        assertStops(
                application(COUNTER).sources(WithAggregate.class).lazyInitialization(true),
                "BlogPost.viewCount",
                "@InsertOnlyProperty");
        assertStops(application(COUNTER).sources(WithPrefixed.class), "BlogPost.views.count", "@InsertOnlyProperty");

        try (var application = application(COUNTER).sources(WithGuarded.class).run()) {
            assertViewsSurvive(
                    application,
                    () -> application.getBean(InsertOnlyPosts.class).save(new InsertOnlyPosts.BlogPost(1L, "new", 0)));
        }
    }
}
