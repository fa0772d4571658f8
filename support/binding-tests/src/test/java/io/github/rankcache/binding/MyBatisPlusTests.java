package io.github.rankcache.binding;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import com.baomidou.mybatisplus.annotation.EnumValue;
import com.baomidou.mybatisplus.annotation.IEnum;
import com.baomidou.mybatisplus.annotation.TableField;
import com.baomidou.mybatisplus.annotation.TableId;
import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonValue;
import io.github.rankcache.RankCacheException;
import io.github.rankcache.cache.PreloadRegistry;
import io.github.rankcache.testing.Database;
import io.github.rankcache.testing.TestDatabase;
import io.github.rankcache.testing.TestRedis;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import lombok.AllArgsConstructor;
import lombok.Data;
import lombok.Getter;
import org.apache.ibatis.executor.loader.ResultLoaderMap;
import org.apache.ibatis.executor.loader.javassist.JavassistProxyFactory;
import org.apache.ibatis.reflection.factory.DefaultObjectFactory;
import org.apache.ibatis.session.Configuration;
import org.apache.ibatis.type.StringTypeHandler;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class MyBatisPlusTests extends BindingTestBase {

    @AllArgsConstructor
    enum Status {
        DRAFT(1),
        LIVE(2),
        GONE(-1);

        @EnumValue
        private final int code;
    }

    @Getter
    @AllArgsConstructor
    enum Level implements IEnum<String> {
        LOW("HIGH"),
        HIGH("h");

        private final String value;
    }

    @AllArgsConstructor
    enum Gender {
        MALE(1, "男"),
        FEMALE(0, "女");

        @EnumValue
        private final int code;

        @JsonValue
        private final String label;
    }

    @Getter
    @AllArgsConstructor
    @JsonFormat(shape = JsonFormat.Shape.OBJECT)
    enum Kind {
        NEWS(7, "News");

        @EnumValue
        private final int code;

        private final String label;
    }

    record Coded(long id, Status status, Level level, Gender gender, Kind kind, List<Status> history) {}

    @Test
    void enumsAreReadByTheirMarkedCode() {
        Coded coded =
                new Coded(1, Status.DRAFT, Level.HIGH, Gender.FEMALE, Kind.NEWS, List.of(Status.GONE, Status.LIVE));

        assertThat(selected("1 status, 'h' level, 0 gender, 7 kind, '[-1, 2]' history", Coded.class))
                .isEqualTo(coded);
        assertThat(selected("'HIGH' level", Coded.class).level()).isEqualTo(Level.LOW);
        assertThat(selected("true status", Coded.class).status()).isEqualTo(Status.DRAFT);
        assertThat(selected("'live' status, '' gender", Coded.class))
                .isEqualTo(new Coded(1, Status.LIVE, null, null, null, null));
        assertThat(handled(coded, Coded.class)).isEqualTo(coded);
        assertThat(stored()).contains("\"status\":\"DRAFT\",\"level\":\"HIGH\",\"gender\":\"女\"");
        assertThat(log.warnings()).isEmpty();
    }

    @Test
    void unknownCodeIsNotTakenForAPosition() {
        assertThatThrownBy(() -> selected("0 status", Coded.class))
                .isInstanceOf(RankCacheException.class)
                .hasMessageContainingAll("Status", "no constant has this code");
    }

    @AllArgsConstructor
    enum Unmarked {
        DRAFT(1),
        LIVE(2);

        private final int code;
    }

    @Test
    void numberIsNotTakenForAPosition() {
        record Post(Unmarked status) {}

        assertThat(selected("'DRAFT' status", Post.class).status()).isEqualTo(Unmarked.DRAFT);
        for (String number : List.of("1", "'1'", "true")) {
            assertUnreadable(number + " status", Post.class, "Unmarked", "@EnumValue");
        }
    }

    @Data
    static class Author {
        @TableField("user_name")
        private String name;

        private boolean isTop;
    }

    @Test
    void propertyReadsItsOwnColumnWhateverElseTheTableHas() {
        DATABASE.jdbc().execute("create table author (id int, name text, user_name text, \"TOP\" int, is_top boolean)");
        DATABASE.jdbc().execute("insert into author values (1, 'Ann Lee', 'ann', 0, true), (2, 'Bo', null, 1, null)");
        try (var application = start(Map.of(
                "rankcache.caches.json.query", "select * from author",
                "rankcache.caches.hash.query", "select * from author",
                "rankcache.caches.hash.type", "hash",
                "rankcache.caches.aliased.query", "select id, user_name as name, is_top as \"TOP\" from author"))) {
            for (String cache : List.of("json", "hash", "aliased")) {
                assertThat(application
                                .getBean(PreloadRegistry.class)
                                .cache(cache, Author.class)
                                .getAll(List.of(1, 2))
                                .values())
                        .extracting(Author::getName, Author::isTop)
                        .containsExactly(tuple("ann", true), tuple(null, false));
            }
        }
    }

    @Test
    @Tag("full")
    void hashKeepsTheNumberOfATinyintUnderItsOwnField() {
        record Post(int status, boolean pinned) {}

        try (Database database = TestDatabase.MARIADB.create()) {
            database.jdbc().execute("create table post (id int, status tinyint(1), pinned tinyint(1))");
            database.jdbc().execute("insert into post values (1, 2, 1)");
            String namespace = TestRedis.namespace();
            Map<String, String> properties = new HashMap<>(database.properties());
            properties.put("rankcache.namespace", namespace);
            properties.put("rankcache.caches.post.query", "select * from post");
            properties.put("rankcache.caches.post.type", "hash");
            try (var application = start(properties, new Rows())) {
                PreloadRegistry caches = application.getBean(PreloadRegistry.class);
                assertThat(TestRedis.shared().template().opsForHash().entries(namespace + ":cache:post:1"))
                        .isEqualTo(Map.of("id", "1", "status", "2", "pinned", "true"));
                assertThat(caches.cache("post", Post.class).get(1)).contains(new Post(2, true));
                assertThat(caches.cache("post", Map.class).get(1))
                        .contains(Map.of("id", "1", "status", "2", "pinned", "true"));

                database.jdbc().execute("update post set status = 1");
                caches.cache("post", Post.class).refresh(1);
                assertThat(caches.cache("post", Post.class).get(1)).contains(new Post(1, true));
            }
        }
    }

    @Data
    public static class Order {
        @TableId("id")
        private Long orderNo;

        @TableField("`desc`")
        private String description;

        @TableField("del_flag")
        private boolean isDeleted;

        @TableField(exist = false)
        private String extra;
    }

    @Test
    void columnsAreNamedByTheAnnotations() {
        assertThat(selected("'tea' \"desc\", '1' del_flag", Order.class))
                .hasToString("MyBatisPlusTests.Order(orderNo=1, description=tea, isDeleted=true, extra=null)");
    }

    static class Decrypting extends StringTypeHandler {}

    @Data
    static class Secretive {
        @TableField(typeHandler = Decrypting.class)
        private String phone;
    }

    @Test
    void typeHandlerIsRefusedForAQueryAndNotForAHandler() {
        assertRefused(Secretive.class, "Secretive", "Decrypting", "handler");
        assertThat(handled(Map.of("id", 1, "phone", "555"), Secretive.class).getPhone())
                .isEqualTo("555");
    }

    @Data
    public static class Lazy {
        private long id = 1;
        private String title = "tea";
    }

    @Test
    void nothingOfALazyProxyIsStored() {
        Object proxy = new JavassistProxyFactory()
                .createProxy(
                        new Lazy(),
                        new ResultLoaderMap(),
                        new Configuration(),
                        new DefaultObjectFactory(),
                        List.of(),
                        List.of());

        assertThat(handled(proxy, Lazy.class)).isEqualTo(new Lazy());
        assertThat(stored()).isEqualTo("{\"id\":1,\"title\":\"tea\"}");
    }
}
