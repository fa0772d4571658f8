package io.github.rankcache.testing;

import io.github.rankcache.localredis.ChildProcess;
import io.github.rankcache.localredis.Machine;

/** A PgBouncer in transaction mode. All clients of a database take turns on one session, and see what others left. */
public final class PgBouncer implements AutoCloseable {

    private final int port = Machine.freePort();
    private final ChildProcess process = DatabaseServers.startPgBouncer(port);

    /** Returns a PostgreSQL database as it is reached through this pooler, with a pool of its own. */
    public Database inFrontOf(Database database) {
        String url = database.url().replace(":" + database.kind().port() + "/", ":" + port + "/");
        return new Database(database.kind(), url + "&prepareThreshold=0", database.user());
    }

    @Override
    public void close() {
        process.close();
    }
}
