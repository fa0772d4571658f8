package io.github.rankcache.cache.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.github.rankcache.SourceUnavailableException;
import io.github.rankcache.cache.PreloadedCache;
import io.github.rankcache.testing.TestDatabase;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RefreshAllTests extends CacheTestBase {
    private static final List<Integer> IDS =
            IntStream.rangeClosed(1, 1200).boxed().toList();

    record Item(long id, int price) {}

    private Running node;
    private PreloadedCache<Item> items;

    @BeforeEach
    void changeAllPrices() {
        open(TestDatabase.H2);
        sql(
                "create table item (id int primary key, price int); insert into item select x, 1 from system_range(1, 1201)");
        node = start(query("select * from item").local(true));
        items = node.registry().cache("post", Item.class);
        assertThat(items.getAll(IDS)).hasSize(1200);
        sql("update item set price = 2; delete from item where id = 5");
    }

    @Test
    void loadsTheKeysInAFewQueries() {
        items.refreshAll(IDS);

        assertThat(items.getAll(IDS).values())
                .hasSize(1199)
                .extracting(Item::price)
                .containsOnly(2);
        assertThat(items.get(1201)).contains(new Item(1201, 1));
        assertThat(node.loads()).isBetween(3L, 5L);
    }

    @Test
    void waitsForTheCommit() {
        database.transactions().executeWithoutResult(status -> {
            items.refreshAll(IDS);
            status.setRollbackOnly();
        });
        assertThat(items.getAll(IDS).values()).extracting(Item::price).containsOnly(1);

        database.transactions().executeWithoutResult(status -> items.refreshAll(IDS));
        assertThat(items.getAll(IDS).values()).extracting(Item::price).containsOnly(2);
    }

    @Test
    void leavesNoOldValueIfTheSourceFails() {
        sql("alter table item rename to gone");
        assertThatExceptionOfType(SourceUnavailableException.class).isThrownBy(() -> items.refreshAll(IDS));
        sql("alter table gone rename to item");

        assertThat(items.getAll(IDS).values()).extracting(Item::price).containsOnly(2);
    }

    @Test
    void changesNothingIfAKeyIsNotValid() {
        assertThatIllegalArgumentException().isThrownBy(() -> items.refreshAll(Arrays.asList(1, null)));

        assertThat(items.get(1)).contains(new Item(1, 1));
    }
}
