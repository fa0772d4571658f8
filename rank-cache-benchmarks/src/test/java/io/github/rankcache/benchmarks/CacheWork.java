package io.github.rankcache.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import com.alicp.jetcache.Cache;
import com.alicp.jetcache.MultiLevelCacheBuilder;
import com.alicp.jetcache.anno.SerialPolicy;
import com.alicp.jetcache.embedded.CaffeineCacheBuilder;
import com.alicp.jetcache.redis.lettuce.RedisLettuceCacheBuilder;
import com.alicp.jetcache.support.DecoderMap;
import com.alicp.jetcache.support.Fastjson2KeyConvertor;
import com.alicp.jetcache.support.Fastjson2ValueDecoder;
import com.alicp.jetcache.support.Fastjson2ValueEncoder;
import io.github.rankcache.cache.PreloadHandler;
import io.github.rankcache.cache.PreloadRegistry;
import io.github.rankcache.cache.PreloadedCache;
import io.lettuce.core.RedisClient;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.redisson.api.RLocalCachedMap;
import org.redisson.api.options.LocalCachedMapOptions;
import org.redisson.codec.TypedJsonJackson3Codec;
import org.springframework.data.redis.cache.RedisCacheConfiguration;
import org.springframework.data.redis.cache.RedisCacheManager;
import org.springframework.data.redis.serializer.JacksonJsonRedisSerializer;
import org.springframework.data.redis.serializer.RedisSerializationContext.SerializationPair;

/** Reading one row, from Redis and from the process. Local caches hold all rows, and drop them after ten minutes. */
final class CacheWork {
    static final String CACHE = "rankcache.caches.post.handler=posts";

    private static final Duration LOCAL_TTL = Duration.ofMinutes(10);
    private static final int LOCAL_SIZE = 2 * Work.IDS;

    private CacheWork() {}

    static Stream<Work> all() {
        return Stream.of(
                        Work.waiting("get", "`get` from Redis", bench -> ours(bench, false))
                                .alsoAt(),
                        Work.waiting("get-spring", "`RedisCacheManager`", CacheWork::spring)
                                .in(Work.TEMPLATE)
                                .alsoAt(),
                        Work.waiting("get-jetcache", "JetCache", bench -> jetCache(remote(bench)))
                                .in(Work.JETCACHE)
                                .alsoAt(),
                        Stream.of(
                                Work.buffered("local", "`get` with `local`, as a record", bench -> ours(bench, true)),
                                Work.buffered("local-redisson", "Redisson local cached map", CacheWork::redisson)
                                        .in(Work.REDISSON),
                                Work.buffered("local-jetcache", "JetCache with two levels", CacheWork::twoLevels)
                                        .in(Work.JETCACHE)))
                .flatMap(works -> works);
    }

    static Bench withPosts(Bench bench, int count) {
        return bench.with("posts", (PreloadHandler<Post>) () -> Post.first(count));
    }

    private static Work.Job posts(IntFunction<Post> get) {
        return Work.reading(get, Work.IDS, (id, post) -> assertThat(post).isEqualTo(Post.of(id)));
    }

    private static Work.Job ours(Bench bench, boolean local) {
        String[] properties = local
                ? new String[] {
                    CACHE,
                    "rankcache.caches.post.local=true",
                    "rankcache.caches.post.local-max-size=" + LOCAL_SIZE,
                    "rankcache.caches.post.local-ttl=" + LOCAL_TTL
                }
                : new String[] {CACHE};
        PreloadedCache<Post> cache = withPosts(bench, Work.IDS)
                .start(properties)
                .getBean(PreloadRegistry.class)
                .cache("post", Post.class);
        return posts(id -> cache.get(Work.ID[id]).orElseThrow());
    }

    private static Work.Job spring(Bench bench) {
        var cache = RedisCacheManager.builder(bench.template().getRequiredConnectionFactory())
                .cacheDefaults(RedisCacheConfiguration.defaultCacheConfig()
                        .serializeValuesWith(
                                SerializationPair.fromSerializer(new JacksonJsonRedisSerializer<>(Post.class))))
                .build()
                .getCache("post");
        Post.first(Work.IDS).forEach(post -> cache.putIfAbsent(post.id(), post));
        return posts(id -> cache.get(Work.ID[id], Post.class));
    }

    private static Cache<Long, Post> remote(Bench bench) {
        DecoderMap.defaultInstance().register(SerialPolicy.IDENTITY_NUMBER_FASTJSON2, Fastjson2ValueDecoder.INSTANCE);
        RedisClient client = bench.closing(RedisClient.create("redis://127.0.0.1:" + bench.port));
        return RedisLettuceCacheBuilder.createRedisLettuceCacheBuilder()
                .redisClient(client)
                .keyPrefix("post:")
                .keyConvertor(Fastjson2KeyConvertor.INSTANCE)
                .valueEncoder(Fastjson2ValueEncoder.INSTANCE)
                .valueDecoder(Fastjson2ValueDecoder.INSTANCE)
                .expireAfterWrite(1, TimeUnit.DAYS)
                .buildCache();
    }

    private static Work.Job twoLevels(Bench bench) {
        Cache<Long, Post> local = CaffeineCacheBuilder.createCaffeineCacheBuilder()
                .limit(LOCAL_SIZE)
                .expireAfterWrite(LOCAL_TTL.toSeconds(), TimeUnit.SECONDS)
                .buildCache();
        return jetCache(MultiLevelCacheBuilder.createMultiLevelCacheBuilder()
                .addCache(local, remote(bench))
                .useExpireOfSubCache(true)
                .buildCache());
    }

    private static Work.Job jetCache(Cache<Long, Post> cache) {
        Post.first(Work.IDS)
                .forEach(post ->
                        assertThat(cache.PUT(post.id(), post).isSuccess()).isTrue());
        return posts(id -> cache.get(Work.ID[id]));
    }

    private static Work.Job redisson(Bench bench) {
        RLocalCachedMap<Long, Post> map = bench.redisson()
                .getLocalCachedMap(LocalCachedMapOptions.<Long, Post>name("posts")
                        .cacheSize(LOCAL_SIZE)
                        .timeToLive(LOCAL_TTL)
                        // Four times as fast as its Caffeine provider, which cannot be combined with this.
                        .useObjectAsCacheKey(true)
                        .codec(new TypedJsonJackson3Codec(Long.class, Post.class)));
        Post.first(Work.IDS).forEach(post -> map.fastPut(post.id(), post));
        return posts(id -> map.get(Work.ID[id]));
    }
}
