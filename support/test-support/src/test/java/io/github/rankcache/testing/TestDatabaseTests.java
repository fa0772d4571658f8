package io.github.rankcache.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class TestDatabaseTests {

    @ParameterizedTest
    @MethodSource("io.github.rankcache.testing.TestDatabase#all")
    void eachDatabaseIsEmptyAndOfTheNamedProduct(TestDatabase kind) throws SQLException {
        try (Database first = kind.create();
                Database second = kind.create();
                Connection connection = first.dataSource().getConnection()) {
            first.jdbc().execute("create table post (title varchar(20))");
            second.jdbc().execute("create table post (title varchar(20))");
            first.jdbc().update("insert into post values (?)", "热门🔥");

            assertThat(first.jdbc().queryForList("select title from post", String.class))
                    .containsExactly("热门🔥");
            assertThat(second.jdbc().queryForList("select title from post")).isEmpty();
            assertThat(connection.getMetaData().getDatabaseProductName()).isEqualToIgnoringCase(kind.name());
            assertThat(connection.getMetaData().getDatabaseProductVersion().contains("MariaDB"))
                    .isEqualTo(kind == TestDatabase.MARIADB);
        }
    }
}
