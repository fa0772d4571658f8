package com.example;

import io.github.rankcache.cache.PreloadHandler;
import io.github.rankcache.lock.Lease;
import io.github.rankcache.lock.LockService;
import io.github.rankcache.rank.Board;
import io.github.rankcache.rank.RankEntry;
import io.github.rankcache.rank.RankService;
import io.github.rankcache.view.ViewCounter;
import io.github.rankcache.view.Views;
import java.time.Duration;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.springframework.boot.ApplicationRunner;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.util.ClassUtils;

/** Prints what it reads back, then ends without being told to: no thread of the library may keep it alive. */
@SpringBootApplication
public class BareHost {

    record Player(long id, String handle) {}

    public static void main(String[] args) {
        SpringApplication.run(BareHost.class, args).close();
    }

    @Bean
    PreloadHandler<Player> players() {
        return () -> Stream.of(new Player(1, "north"), new Player(2, "south"));
    }

    @Bean
    ApplicationRunner play(RankService ranks, ViewCounter counter, LockService locks, ApplicationContext context) {
        Board board = ranks.board("players");
        Views views = counter.views("page");
        return arguments -> {
            board.add(1, 3);
            board.add(2, 5);
            RankEntry leader = board.top(1).get(0);
            System.out.println("> leader " + leader.details().get("handle") + " " + leader.score());

            views.record("home", "visitor");
            views.record("home", "visitor");
            System.out.println("> views " + views.count("home"));

            try (Lease lease = locks.tryLock("round", Duration.ZERO).orElseThrow()) {
                System.out.println("> locked " + lease.isHeld());
            }
            System.out.println("> data sources " + context.getBeanNamesForType(DataSource.class).length);
            System.out.println("> servlets " + ClassUtils.isPresent("jakarta.servlet.Servlet", null));
        };
    }
}
