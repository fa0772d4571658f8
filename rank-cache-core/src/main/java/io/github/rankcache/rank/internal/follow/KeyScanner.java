package io.github.rankcache.rank.internal.follow;

import io.github.rankcache.internal.concurrent.StopToken;
import io.github.rankcache.internal.redis.Redis;
import io.github.rankcache.internal.redis.Reply;
import io.github.rankcache.internal.redis.Script;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;

/** Reads whole hashes and sorted sets of one board, many small ones in one call and a large one in many. */
final class KeyScanner {

    private static final Script SCAN = Script.load(KeyScanner.class, "scan.lua");
    private static final int KEYS_AT_ONCE = 300;

    private final Redis redis;
    private final StopToken stop;
    private final List<Wanted> wanted = new ArrayList<>();

    private record Wanted(String key, BiConsumer<String, String> entries) {}

    KeyScanner(Redis redis, StopToken stop) {
        this.redis = redis;
        this.stop = stop;
    }

    /** Has each field and value of a key handed over, some perhaps twice, at the latest by {@link #finish}. */
    KeyScanner add(String key, BiConsumer<String, String> entries) {
        wanted.add(new Wanted(key, entries));
        if (wanted.size() >= KEYS_AT_ONCE) {
            finish();
        }
        return this;
    }

    void finish() {
        String cursor = "0";
        while (!wanted.isEmpty()) {
            stop.checkpoint();
            Reply reply = redis.call(SCAN.command()
                    .keys(wanted.stream().map(Wanted::key).toList())
                    .arg(cursor));
            for (int page = 2; page < reply.size(); page += 2 + (int) reply.whole(page + 1)) {
                BiConsumer<String, String> entries =
                        wanted.get((int) reply.whole(page)).entries();
                for (int i = 0; i < reply.whole(page + 1); i += 2) {
                    entries.accept(reply.text(page + 2 + i), reply.text(page + 3 + i));
                }
            }
            wanted.subList(0, (int) reply.whole(0)).clear();
            cursor = reply.text(1);
        }
    }
}
