package io.github.rankcache.view.internal;

import io.github.rankcache.internal.InvalidSettingException;
import io.github.rankcache.internal.Names;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.springframework.core.io.ClassPathResource;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.jdbc.core.RowCallbackHandler;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;
import org.springframework.jdbc.datasource.init.ScriptException;

/** A counter's rows in {@code rankcache_sync}: for each shard, the last batch that was committed. */
final class Ledger {
    static final String OF_COUNTER = " from rankcache_sync where namespace = ? and counter = ?";

    private static final String DDL = "io/github/rankcache/view/schema.sql";
    private static final int FORMAT = 1;
    private static final int MAX_NAMESPACE = 150;
    private static final int MAX_COUNTER = 100;

    private final Sql sql;
    private final boolean createTable;
    private final String namespace;
    private final String counter;
    private volatile boolean prepared;

    record Row(long epoch, long seq, long token, long claimTime) {
        /** Stands for a row that is not there. No shard has its token. */
        static final Row MISSING = new Row(0, 0, -1, 0);

        static final String COLUMNS = "epoch, seq, batch, claimed_at";

        /** Reads {@link #COLUMNS}, which follow one other. */
        static Row read(ResultSet row) throws SQLException {
            return new Row(row.getLong(2), row.getLong(3), row.getLong(4), row.getLong(5));
        }
    }

    Ledger(Setup setup, Sql sql) {
        this.sql = sql;
        this.createTable = setup.definition().createTable();
        this.namespace = fitting("rankcache.namespace", setup.node().settings().namespace(), MAX_NAMESPACE);
        this.counter = fitting("rankcache.views." + setup.name(), Names.canonical(setup.name()), MAX_COUNTER);
    }

    private static String fitting(String property, String name, int limit) {
        if (name.length() > limit) {
            throw new InvalidSettingException(
                    property,
                    Names.quote(name) + " is too long for rankcache_sync.",
                    "Use at most " + limit + " characters.");
        }
        return name;
    }

    /** Returns the parameters of {@link #OF_COUNTER}. */
    List<String> key() {
        return List.of(namespace, counter);
    }

    /** Makes sure, once, that the table is there. */
    void prepare() {
        if (prepared) {
            return;
        }
        try {
            read();
        } catch (DataAccessException e) {
            if (!Sql.isUnknownName(e)) {
                throw e;
            }
            create(e);
        }
        prepared = true;
    }

    private void create(DataAccessException missing) {
        if (!createTable) {
            throw unusable(missing);
        }
        RuntimeException failure = null;
        try {
            new ResourceDatabasePopulator(new ClassPathResource(DDL, Ledger.class.getClassLoader()))
                    .execute(sql.database().dataSource());
        } catch (ScriptException e) {
            // Another node may have created it at the same moment.
            failure = e;
        }
        try {
            read();
        } catch (DataAccessException e) {
            throw Sql.isUnknownName(e) ? unusable(failure == null ? e : failure) : e;
        }
    }

    private InvalidSettingException unusable(RuntimeException cause) {
        return new InvalidSettingException(
                "rankcache.create-table",
                "it is " + createTable + ", and the table rankcache_sync cannot be used: " + Sql.reason(cause),
                "Create the table from " + DDL + " in rank-cache-core, and let the application read and write it.");
    }

    /** Returns the row of every shard, by number, inserting those that are missing. */
    Map<Integer, Row> rows() {
        Map<Integer, Row> rows = read();
        if (rows.size() == Keys.SHARDS) {
            return rows;
        }
        for (int shard = 0; shard < Keys.SHARDS; shard++) {
            if (!rows.containsKey(shard)) {
                insert(shard);
            }
        }
        return read();
    }

    private Map<Integer, Row> read() {
        Map<Integer, Row> rows = new HashMap<>();
        RowCallbackHandler collect = row -> rows.put(row.getInt(1), Row.read(row));
        sql.jdbc().query("select shard, " + Row.COLUMNS + OF_COUNTER, collect, namespace, counter);
        return rows;
    }

    private void insert(int shard) {
        String insert = "insert into rankcache_sync (namespace, counter, shard, format, " + Row.COLUMNS
                + ") values (?, ?, ?, ?, 0, 0, ?, 0)";
        try {
            sql.inTransaction(() -> sql.jdbc().update(insert, namespace, counter, shard, FORMAT, Shards.newToken()));
        } catch (DuplicateKeyException anotherNodeWasFirst) {
            // Its row serves as well.
        }
    }

    /** Returns when the newest batch that SQL has was claimed. */
    long lastClaimTime() {
        return read().values().stream().mapToLong(Row::claimTime).max().orElse(0);
    }

    /**
     * Records a claim in the current transaction, unless it does not follow the last one. The row stays locked until
     * the transaction ends, so of all nodes that hold the claim, one succeeds.
     */
    boolean advance(Claim claim) {
        int changed = sql.jdbc()
                .update(
                        "update rankcache_sync set epoch = ?, seq = ?, batch = ?, claimed_at = ?"
                                + " where namespace = ? and counter = ? and shard = ? and batch = ?",
                        claim.epoch(),
                        claim.seq(),
                        claim.token(),
                        claim.time(),
                        namespace,
                        counter,
                        claim.shard().number(),
                        claim.previous());
        return changed == 1;
    }
}
