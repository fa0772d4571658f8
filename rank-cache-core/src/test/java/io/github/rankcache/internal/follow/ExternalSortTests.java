package io.github.rankcache.internal.follow;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ExternalSortTests {

    /** Each item claims a hundredth of the memory, so that a few hundred fill several runs. */
    private static final class Pairs implements ExternalSort.Format<List<Integer>> {

        @Override
        public int bytes(List<Integer> item) {
            return (int) (ExternalSort.MEMORY / 100);
        }

        @Override
        public void write(List<Integer> item, DataOutput out) throws IOException {
            out.writeInt(item.get(0));
            out.writeInt(item.get(1));
        }

        @Override
        public List<Integer> read(DataInput in) throws IOException {
            return List.of(in.readInt(), in.readInt());
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 50, 101, 202, 5000})
    void itSortsAsAStableSortInMemoryDoes(int count) {
        Random random = new Random(count);
        Comparator<List<Integer>> byFirst = Comparator.comparing(pair -> pair.get(0));
        List<List<Integer>> items = IntStream.range(0, count)
                .mapToObj(i -> List.of(random.nextInt(40), i))
                .toList();
        List<List<Integer>> sorted = new ArrayList<>();

        try (ExternalSort<List<Integer>> sort = new ExternalSort<>(byFirst, new Pairs())) {
            items.forEach(sort::add);
            sort.forEach(sorted::add);
        }

        assertThat(sorted).isEqualTo(items.stream().sorted(byFirst).toList());
    }
}
