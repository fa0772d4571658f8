package io.github.rankcache.web.internal.reactive;

import io.github.rankcache.internal.monitor.FailureLog;
import io.github.rankcache.web.ReactiveRequestViews;
import io.github.rankcache.web.ReactiveVisitorResolver;
import io.github.rankcache.web.internal.Answers;
import io.github.rankcache.web.internal.CountingRules;
import io.github.rankcache.web.internal.CountingRules.View;
import io.github.rankcache.web.internal.Visitors;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/** Finds the visitor of a WebFlux request, and records its views without blocking. */
public final class ExchangeViews implements ReactiveRequestViews {

    private static final String HANDLER = "org.springframework.web.reactive.HandlerMapping.bestMatchingHandler";

    private final CountingRules rules;
    private final ReactiveVisitorResolver visitors;
    private final FailureLog failures = new FailureLog("Counting a request");

    /** Without a resolver, the visitor is the principal, or else the address and the User-Agent. */
    public ExchangeViews(CountingRules rules, @Nullable ReactiveVisitorResolver visitors) {
        this.rules = rules;
        this.visitors = visitors != null ? visitors : ExchangeViews::defaultVisitor;
    }

    static Mono<String> defaultVisitor(ServerWebExchange exchange) {
        return exchange.getPrincipal()
                .filter(Visitors::isUser)
                .map(Visitors::user)
                .switchIfEmpty(Mono.fromSupplier(() -> guest(exchange.getRequest())));
    }

    private static String guest(ServerHttpRequest request) {
        InetSocketAddress remote = request.getRemoteAddress();
        String address = null;
        if (remote != null) {
            // An address from a forwarded header can be unresolved.
            address = remote.isUnresolved()
                    ? remote.getHostString()
                    : remote.getAddress().getHostAddress();
        }
        return Visitors.guest(address, request.getHeaders()::getFirst);
    }

    @Override
    public Mono<Void> record(String counter, Object id, ServerWebExchange exchange) {
        return Mono.fromSupplier(
                        () -> rules.byName(counter, id, exchange.getRequest().getHeaders()::getFirst))
                .filter(views -> !views.isEmpty())
                .flatMap(views -> prepare(views, exchange))
                .doOnNext(Runnable::run)
                .then();
    }

    /** Finds the visitor, and gives the action that records the views, or nothing if the resolver fails. */
    Mono<Runnable> prepare(List<View> views, ServerWebExchange exchange) {
        return Mono.defer(() -> visitors.resolve(exchange))
                .singleOptional()
                .<Runnable>map(visitor -> () -> recordAll(views, exchange, visitor.orElse(null)))
                .doOnError(failures::failed)
                .onErrorComplete();
    }

    private void recordAll(List<View> views, ServerWebExchange exchange, @Nullable String visitor) {
        BooleanSupplier isHtml = () -> Answers.isHtml(
                exchange.getResponse().getHeaders().getFirst(HttpHeaders.CONTENT_TYPE), exchange.getAttribute(HANDLER));
        try {
            views.stream().filter(view -> view.counts(isHtml)).forEach(view -> view.recordWithoutBlocking(visitor));
            failures.succeeded();
        } catch (RuntimeException e) {
            failures.failed(e);
        }
    }
}
