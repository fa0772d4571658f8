package io.github.rankcache.stacks;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.rankcache.testing.Database;
import io.github.rankcache.testing.TestDatabase;
import io.github.rankcache.testing.TestRedis;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.springframework.data.redis.connection.RedisConnectionFactory;

/**
 * The contract on Redisson's connection factory, and on Druid with its SQL firewall behind dynamic-datasource. It is
 * run by the host {@code src/it/hosts/mybatis-plus}, which has those libraries.
 */
class ContractOnRedisson extends Contract {

    private final TestRedis redis = TestRedis.start();
    private final Database database = TestDatabase.MYSQL.create();

    @Override
    Blog open() {
        Map<String, String> sql = new HashMap<>();
        database.properties()
                .forEach((name, value) ->
                        sql.put(name.replace("datasource.", "datasource.dynamic.datasource.master."), value));
        sql.put("spring.datasource.dynamic.druid.filters", "stat,wall");
        sql.put("spring.datasource.dynamic.druid.validation-query", "select 1");
        return new Blog(redis.properties(), sql, database.jdbc())
                .set("data-source", "dataSource")
                // Leaves out the host's own application.yml and schema.sql.
                .setSpring("spring.config.name", "contract")
                .setSpring("spring.sql.init.mode", "never");
    }

    @Override
    void closeServers() {
        database.close();
        redis.close();
    }

    @Test
    void theFactoryIsRedissons() {
        assertThat(one.bean(RedisConnectionFactory.class).getClass().getName()).startsWith("org.redisson.");
    }
}
