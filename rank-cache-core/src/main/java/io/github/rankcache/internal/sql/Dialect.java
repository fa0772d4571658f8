package io.github.rankcache.internal.sql;

import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.Locale;
import java.util.stream.Stream;

/** The databases whose differences matter to us. */
public enum Dialect {
    H2,
    POSTGRESQL,
    MYSQL,
    MARIADB,
    OTHER;

    static Dialect of(DatabaseMetaData meta) throws SQLException {
        String product =
                (meta.getDatabaseProductName() + " " + meta.getDatabaseProductVersion()).toLowerCase(Locale.ROOT);
        // MariaDB first: MySQL's driver calls it MySQL, and only the version tells.
        return Stream.of(MARIADB, MYSQL, POSTGRESQL, H2)
                .filter(dialect -> product.contains(dialect.name().toLowerCase(Locale.ROOT)))
                .findFirst()
                .orElse(OTHER);
    }

    public boolean isMySqlFamily() {
        return this == MYSQL || this == MARIADB;
    }
}
