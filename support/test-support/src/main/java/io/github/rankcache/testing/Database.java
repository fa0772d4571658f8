package io.github.rankcache.testing;

import com.zaxxer.hikari.HikariDataSource;
import java.util.Map;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** One test's database, and a pool of connections to it. */
public final class Database implements AutoCloseable {

    private final TestDatabase kind;
    private final HikariDataSource pool = new HikariDataSource();
    private final PlatformTransactionManager transactionManager = new JdbcTransactionManager(pool);

    Database(TestDatabase kind, String url, String user) {
        this.kind = kind;
        pool.setJdbcUrl(url);
        pool.setUsername(user);
        pool.setPassword("");
        pool.setMinimumIdle(0);
    }

    public TestDatabase kind() {
        return kind;
    }

    public String url() {
        return pool.getJdbcUrl();
    }

    public String user() {
        return pool.getUsername();
    }

    public String password() {
        return pool.getPassword();
    }

    /** Returns the pool, of ten connections. It can be configured until its first use. */
    public HikariDataSource dataSource() {
        return pool;
    }

    public JdbcTemplate jdbc() {
        return new JdbcTemplate(pool);
    }

    public PlatformTransactionManager transactionManager() {
        return transactionManager;
    }

    public TransactionTemplate transactions() {
        return new TransactionTemplate(transactionManager);
    }

    /** Returns the same database, reached through a proxy to {@link TestDatabase#port()}, with a pool of its own. */
    public Database through(FaultyProxy proxy) {
        return new Database(kind, url().replace(":" + kind.port() + "/", ":" + proxy.port() + "/"), user());
    }

    /** Returns the {@code spring.datasource.*} properties that point a Boot application here. */
    public Map<String, String> properties() {
        return Map.of(
                "spring.datasource.url", url(),
                "spring.datasource.username", user(),
                "spring.datasource.password", password());
    }

    /** Returns {@link #properties()} as {@code name=value}. */
    public String[] propertyValues() {
        return properties().entrySet().stream().map(Object::toString).toArray(String[]::new);
    }

    /** Closes the pool. */
    @Override
    public void close() {
        pool.close();
    }

    @Override
    public String toString() {
        return kind.toString();
    }
}
