package io.github.rankcache.lock;

public interface Lease extends AutoCloseable {
    long token();

    boolean isHeld();

    @Override
    void close();
}
