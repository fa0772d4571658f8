package io.github.rankcache.autoconfigure;

import java.sql.SQLException;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.springframework.util.ClassUtils;

/** Recognises a {@code DataSource} that chooses its database, or its user, by the calling thread. */
final class RoutingDataSources {
    private RoutingDataSources() {}

    /** Also sees through wrappers, such as a lazy proxy or a tracing one. */
    static boolean routes(DataSource dataSource) {
        ClassLoader classes = ClassUtils.getDefaultClassLoader();
        return Stream.of(
                        "org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource",
                        "org.springframework.jdbc.datasource.UserCredentialsDataSourceAdapter",
                        "org.springframework.jdbc.datasource.ShardingKeyDataSourceAdapter",
                        "com.baomidou.dynamic.datasource.ds.AbstractRoutingDataSource")
                .filter(type -> ClassUtils.isPresent(type, classes))
                .anyMatch(type -> isOrWraps(dataSource, ClassUtils.resolveClassName(type, classes)));
    }

    private static boolean isOrWraps(DataSource dataSource, Class<?> type) {
        try {
            return type.isInstance(dataSource) || dataSource.isWrapperFor(type);
        } catch (SQLException | UnsupportedOperationException e) {
            return false;
        } catch (IllegalStateException e) {
            // Spring's router, behind a wrapper, has no target for this thread.
            return true;
        }
    }
}
