package io.github.rankcache.sample;

import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.SmartLifecycle;
import org.springframework.data.redis.core.Cursor;
import org.springframework.data.redis.core.ScanOptions;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.stereotype.Component;

/** Removes this run's keys at exit, since its database ends with it. A real application keeps both. */
@Component
class DemoCleanup implements SmartLifecycle {
    private final StringRedisTemplate redis;
    private final String namespace;
    private volatile boolean running;

    DemoCleanup(StringRedisTemplate redis, @Value("${demo.namespace}") String namespace) {
        this.redis = redis;
        this.namespace = namespace;
    }

    @Override
    public void start() {
        running = true;
    }

    @Override
    public void stop() {
        running = false;
        ScanOptions ours =
                ScanOptions.scanOptions().match(namespace + ":*").count(1_000).build();
        try (Cursor<String> keys = redis.scan(ours)) {
            keys.forEachRemaining(redis::unlink);
        }
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    /** Stops after rank-cache, and before the connection factory. */
    @Override
    public int getPhase() {
        return 1;
    }
}
