package io.github.rankcache.testing;

import io.github.rankcache.localredis.Machine;
import java.util.List;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** The supported databases. Each server starts on first use, once per JVM; one that is not installed fails the test. */
public enum TestDatabase {
    H2("sa"),
    POSTGRESQL("postgres"),
    MYSQL("root"),
    MARIADB("root");

    private final String user;

    TestDatabase(String user) {
        this.user = user;
    }

    /** Returns all four under {@code -Pfull}, and H2 alone otherwise. */
    public static List<TestDatabase> all() {
        return Boolean.getBoolean("rankcache.test.full") ? List.of(values()) : List.of(H2);
    }

    /** Creates an empty database that no other test uses. */
    public Database create() {
        String name = TestRedis.namespace();
        if (this == H2) {
            return new Database(this, "jdbc:h2:mem:" + name + ";DB_CLOSE_DELAY=-1;LOCK_TIMEOUT=30000", user);
        }
        String administration = url(this == POSTGRESQL ? "postgres" : "mysql");
        new JdbcTemplate(new DriverManagerDataSource(administration, user, "")).execute("create database " + name);
        return new Database(this, url(name), user);
    }

    /** Returns the server's loopback port. H2 runs in process and has none. */
    public int port() {
        return DatabaseServers.port(this);
    }

    private String url(String database) {
        String address = "://" + Machine.LOOPBACK + ":" + port() + "/" + database;
        // Plain text, so that a FaultyProxy can recognise statements.
        return switch (this) {
            case POSTGRESQL -> "jdbc:postgresql" + address + "?sslmode=disable";
            case MYSQL -> "jdbc:mysql" + address + "?sslMode=DISABLED&allowPublicKeyRetrieval=true";
            default -> "jdbc:mariadb" + address + "?sslMode=disable";
        };
    }
}
