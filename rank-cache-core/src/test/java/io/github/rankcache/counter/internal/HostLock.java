package io.github.rankcache.counter.internal;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;

/** A transaction of the host's that stays open, on a connection of its own. */
final class HostLock implements AutoCloseable {

    private final Connection connection;

    HostLock(Site site, String statement) throws SQLException {
        this.connection = site.database.dataSource().getConnection();
        connection.setAutoCommit(false);
        run(statement);
    }

    void run(String statement) throws SQLException {
        try (Statement sent = connection.createStatement()) {
            sent.execute(statement);
        }
    }

    @Override
    public void close() throws SQLException {
        connection.commit();
        connection.close();
    }
}
