package io.github.rankcache.counter.internal;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.function.UnaryOperator;
import javax.sql.DataSource;
import org.springframework.jdbc.datasource.DelegatingDataSource;

/**
 * Shows a test each call on a connection, with its first argument, before it is made. The test may throw, and may
 * rewrite prepared statements.
 */
final class WatchedDataSource extends DelegatingDataSource {

    volatile Watcher watcher = (method, argument) -> {};

    volatile UnaryOperator<String> rewrite = sql -> sql;

    interface Watcher {
        void before(String method, String argument) throws SQLException;
    }

    WatchedDataSource(DataSource target) {
        super(target);
    }

    @Override
    public Connection getConnection() throws SQLException {
        watcher.before("getConnection", "");
        Connection target = super.getConnection();
        return (Connection) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {Connection.class}, (proxy, method, arguments) -> {
                    watcher.before(method.getName(), arguments == null ? "" : String.valueOf(arguments[0]));
                    if (method.getName().equals("prepareStatement")) {
                        arguments[0] = rewrite.apply((String) arguments[0]);
                    }
                    try {
                        return method.getName().equals("equals")
                                ? System.identityHashCode(proxy) == System.identityHashCode(arguments[0])
                                : method.invoke(target, arguments);
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                });
    }
}
