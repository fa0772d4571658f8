package com.example;

import io.github.rankcache.rank.RankEntry;
import io.github.rankcache.rank.RankService;
import io.github.rankcache.view.ViewCounter;
import io.github.rankcache.view.Views;
import javax.sql.DataSource;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.ApplicationRunner;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Primary;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.embedded.EmbeddedDatabaseBuilder;
import org.springframework.jdbc.datasource.embedded.EmbeddedDatabaseType;

/** Ranks the rows of one database by the events of another, and counts views into both. */
@SpringBootApplication
public class TwoDatabasesHost {

    public static void main(String[] args) {
        SpringApplication.run(TwoDatabasesHost.class, args).close();
    }

    @Bean
    @Primary
    DataSource catalog() {
        return database("catalog");
    }

    @Bean
    DataSource orders() {
        return database("orders");
    }

    @Bean
    ApplicationRunner sell(
            RankService ranks, ViewCounter counter, DataSource catalog, @Qualifier("orders") DataSource orders) {
        return arguments -> {
            RankEntry best = ranks.board("sales").top(1).get(0);
            System.out.println("> best " + best.details().get("name") + " " + best.score());
            System.out.println("> product views " + viewOnce(counter.views("product"), catalog, "product"));
            System.out.println("> receipt views " + viewOnce(counter.views("receipt"), orders, "sale"));
        };
    }

    private static Long viewOnce(Views views, DataSource database, String table) {
        views.record(1);
        views.sync();
        return new JdbcTemplate(database)
                .queryForObject("select view_count from " + table + " where id = 1", Long.class);
    }

    private static DataSource database(String name) {
        return new EmbeddedDatabaseBuilder()
                .setType(EmbeddedDatabaseType.H2)
                .setName(name)
                .addScript(name + ".sql")
                .build();
    }
}
