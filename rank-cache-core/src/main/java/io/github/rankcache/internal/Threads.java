package io.github.rankcache.internal;

import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/**
 * The library's thread pools. Their threads are daemons that end when idle, so a pool that is not used costs nothing
 * and needs no closing.
 */
public final class Threads {
    private static final long IDLE_SECONDS = 10;

    private Threads() {}

    /** Returns a pool of up to {@code size} threads, in front of a queue. */
    public static ExecutorService bounded(String name, int size) {
        ThreadPoolExecutor pool = new ThreadPoolExecutor(
                size, size, IDLE_SECONDS, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), factory(name));
        pool.allowCoreThreadTimeOut(true);
        return pool;
    }

    public static ExecutorService unbounded(String name) {
        return new ThreadPoolExecutor(
                0, Integer.MAX_VALUE, IDLE_SECONDS, TimeUnit.SECONDS, new SynchronousQueue<>(), factory(name));
    }

    static ThreadFactory factory(String name) {
        CustomizableThreadFactory factory = new CustomizableThreadFactory("rankcache-" + name + "-");
        factory.setDaemon(true);
        return factory;
    }
}
