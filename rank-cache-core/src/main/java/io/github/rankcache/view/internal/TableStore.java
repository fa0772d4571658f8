package io.github.rankcache.view.internal;

import static java.util.Objects.requireNonNull;

import cn.hutool.core.collection.CollUtil;
import io.github.rankcache.internal.sql.Dialect;
import io.github.rankcache.internal.sql.KeyType;
import java.sql.PreparedStatement;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.ConnectionCallback;
import org.springframework.jdbc.core.RowCallbackHandler;

/** Totals in a column of one of the host's tables. */
final class TableStore implements Store {
    /** Numbers by value, and other ids in some fixed order. */
    private static final Comparator<String> ID_ORDER =
            Comparator.comparingInt(String::length).thenComparing(Comparator.naturalOrder());

    private final CounterDefinition definition;
    private final String tableName;
    private final Sql sql;
    private final Ledger ledger;
    private volatile @Nullable Table described;

    TableStore(Setup setup, String tableName, Sql sql) {
        this.definition = setup.definition();
        this.tableName = tableName;
        this.sql = sql;
        this.ledger = new Ledger(setup, sql);
    }

    @Override
    public void prepare() {
        table();
    }

    private Table table() {
        Table table = described;
        if (table == null) {
            Dialect dialect = sql.database().dialect();
            ConnectionCallback<Table> describe =
                    connection -> Table.describe(definition, tableName, dialect, connection);
            table = requireNonNull(sql.jdbc().execute(describe));
            ledger.prepare();
            described = table;
        }
        return table;
    }

    @Override
    public KeyType keyType() {
        Table table = described;
        return table == null ? KeyType.TEXT : table.keyType();
    }

    @Override
    public Ledger ledger() {
        return ledger;
    }

    @Override
    public boolean isTable() {
        return true;
    }

    @Override
    public Stored load(List<String> ids) {
        try {
            return select(ids);
        } catch (DataAccessException e) {
            return select(usable(ids, e));
        }
    }

    private Stored select(List<String> asked) {
        Table table = table();
        List<String> ids = new ArrayList<>();
        List<Object> parameters = new ArrayList<>(ledger.key());
        for (String id : asked) {
            String canonical = table.keyType().canonical(id);
            if (canonical != null) {
                ids.add(id);
                parameters.add(table.keyType().parameter(canonical));
            }
        }
        Stored stored = new Stored(new HashMap<>(), new HashMap<>());
        RowCallbackHandler collect = row -> {
            int index = row.getInt(1);
            if (index < 0) {
                stored.rows().put(-1 - index, Ledger.Row.read(row));
            } else {
                stored.totals().put(ids.get(index), row.getLong(2));
            }
        };
        sql.jdbc().query(table.selectTotals(ids.size()), collect, parameters.toArray());
        return stored;
    }

    /** Leaves out the ids that the database will not even compare. Rethrows a failure that no id has caused. */
    private List<String> usable(Collection<String> ids, DataAccessException failure) {
        if (!Sql.isBadValue(failure)) {
            throw failure;
        }
        List<String> usable = comparable(List.copyOf(ids));
        if (usable.size() == ids.size()) {
            throw failure;
        }
        return usable;
    }

    private List<String> comparable(List<String> ids) {
        if (ids.size() <= LOAD_SIZE) {
            try {
                select(ids);
                return ids;
            } catch (DataAccessException e) {
                if (!Sql.isBadValue(e)) {
                    throw e;
                }
            }
        }
        if (ids.size() <= 1) {
            return List.of();
        }
        List<String> found = new ArrayList<>(comparable(ids.subList(0, ids.size() / 2)));
        found.addAll(comparable(ids.subList(ids.size() / 2, ids.size())));
        return found;
    }

    @Override
    public Optional<Set<String>> add(Claim claim) {
        try {
            return add(claim, claim.views().keySet());
        } catch (DataAccessException e) {
            return add(claim, usable(claim.views().keySet(), e));
        }
    }

    private Optional<Set<String>> add(Claim claim, Collection<String> ids) {
        Table table = table();
        // Sorted, so that all transactions lock rows in one order. An id recorded before the column's type was known
        // may not be canonical yet.
        Map<String, String> canonical = new TreeMap<>(ID_ORDER);
        for (String id : ids) {
            String spelling = table.keyType().canonical(id);
            if (spelling != null) {
                canonical.put(id, spelling);
            }
        }
        return sql.inTransaction(() -> {
            sql.limitIdleTime();
            if (!ledger.advance(claim)) {
                return Optional.empty();
            }
            Set<String> withoutRow = new HashSet<>();
            claim.views().keySet().stream()
                    .filter(id -> !canonical.containsKey(id))
                    .forEach(withoutRow::add);
            withoutRow.addAll(update(table, canonical, claim.views()));
            return Optional.of(withoutRow);
        });
    }

    /** Adds the views, and returns the ids that changed no row. */
    private Set<String> update(Table table, Map<String, String> canonical, Map<String, Long> views) {
        int[] changed = requireNonNull(sql.jdbc().execute(table.addViews(), (PreparedStatement statement) -> {
            for (Map.Entry<String, String> id : canonical.entrySet()) {
                statement.setLong(1, requireNonNull(views.get(id.getKey())));
                statement.setObject(2, table.keyType().parameter(id.getValue()));
                statement.addBatch();
            }
            return statement.executeBatch();
        }));
        Set<String> withoutRow = new HashSet<>();
        List<String> untold = new ArrayList<>();
        int index = 0;
        for (String id : canonical.keySet()) {
            int rows = changed[index++];
            if (rows == 0) {
                withoutRow.add(id);
            } else if (rows == Statement.SUCCESS_NO_INFO) {
                untold.add(id);
            }
        }
        withoutRow.addAll(withoutRow(untold));
        return withoutRow;
    }

    @Override
    public Set<String> withoutRow(Collection<String> ids) {
        Set<String> missing = new HashSet<>(ids);
        CollUtil.split(ids, LOAD_SIZE)
                .forEach(some -> missing.removeAll(load(some).totals().keySet()));
        return missing;
    }
}
