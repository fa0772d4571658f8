package io.github.rankcache.web;

import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/**
 * Says who made a WebFlux request that is counted as a view. Define it as a bean to replace the default, which is the
 * principal's name, or else the client's address and the {@code User-Agent}.
 */
@FunctionalInterface
public interface ReactiveVisitorResolver {

    /**
     * Names the visitor, without blocking. For a counter's {@code path} it runs behind the application's filters and
     * before the handler, which waits for it. If it fails, the view is not counted and the response is unaffected.
     *
     * @param exchange an exchange that is about to be counted
     * @return any text that tells visitors apart, of which only a hash reaches Redis; or empty to count the view
     *     without a visitor
     */
    Mono<String> resolve(ServerWebExchange exchange);
}
