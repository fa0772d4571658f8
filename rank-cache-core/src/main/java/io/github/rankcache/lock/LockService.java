package io.github.rankcache.lock;

import java.time.Duration;
import java.util.Optional;

public interface LockService {
    Optional<Lease> tryLock(String name, Duration wait);
}
