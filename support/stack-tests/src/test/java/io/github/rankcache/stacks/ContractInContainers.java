package io.github.rankcache.stacks;

import java.util.Map;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.postgresql.PostgreSQLContainer;

/** Runs the contract in Docker, under {@code -Pcontainers} and never otherwise. */
@EnabledIfSystemProperty(named = "rankcache.test.containers", matches = "true")
class ContractInContainers extends Contract {

    private static final int REDIS_PORT = 6379;

    private GenericContainer<?> redis;
    private PostgreSQLContainer postgresql;

    @Override
    Blog open() {
        redis = new GenericContainer<>(System.getProperty("rankcache.test.image", "redis:8"));
        redis.withExposedPorts(REDIS_PORT).withCommand("--rename-command", "KEYS", "");
        postgresql = new PostgreSQLContainer("postgres:17");
        redis.start();
        postgresql.start();
        return new Blog(
                Map.of(
                        "spring.data.redis.host", redis.getHost(),
                        "spring.data.redis.port",
                                redis.getMappedPort(REDIS_PORT).toString()),
                Map.of(
                        "spring.datasource.url", postgresql.getJdbcUrl(),
                        "spring.datasource.username", postgresql.getUsername(),
                        "spring.datasource.password", postgresql.getPassword()),
                new JdbcTemplate(new DriverManagerDataSource(
                        postgresql.getJdbcUrl(), postgresql.getUsername(), postgresql.getPassword())));
    }

    @Override
    void closeServers() {
        postgresql.stop();
        redis.stop();
    }
}
