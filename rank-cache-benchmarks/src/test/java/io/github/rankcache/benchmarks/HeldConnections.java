package io.github.rankcache.benchmarks;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.sql.DataSource;
import org.aopalliance.intercept.MethodInterceptor;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.jdbc.datasource.DelegatingDataSource;

/** Adds up the time for which the connections of a pool are out. */
final class HeldConnections extends DelegatingDataSource {
    private long nanos;
    private long countedUntil;
    private int out;

    HeldConnections(DataSource pool) {
        super(pool);
    }

    @Override
    public Connection getConnection() throws SQLException {
        Connection connection = super.getConnection();
        count(1);
        AtomicBoolean closed = new AtomicBoolean();
        MethodInterceptor noteClose = call -> {
            Object result = call.proceed();
            if (call.getMethod().getName().equals("close") && !closed.getAndSet(true)) {
                count(-1);
            }
            return result;
        };
        ProxyFactory proxy = new ProxyFactory(Connection.class, noteClose);
        proxy.setTarget(connection);
        return (Connection) proxy.getProxy();
    }

    /** Returns the total so far, including the connections that are still out. */
    double seconds() {
        return count(0) / 1e9;
    }

    private synchronized long count(int change) {
        long now = System.nanoTime();
        nanos += out * (now - countedUntil);
        countedUntil = now;
        out += change;
        return nanos;
    }
}
