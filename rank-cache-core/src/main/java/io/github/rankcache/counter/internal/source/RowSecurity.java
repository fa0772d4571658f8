package io.github.rankcache.counter.internal.source;

import io.github.rankcache.internal.sql.Dialect;
import java.util.List;

/** What PostgreSQL's row-level security does to a table for the current user. It skips rows without an error. */
public enum RowSecurity {
    OFF,
    /** Every row can be read, but a policy may keep one from being locked and updated. */
    SHOWS_ALL,
    /** An id for which no row is found may still have one. */
    MAY_HIDE;

    private static final String POLICIES = "select polpermissive, pg_get_expr(polqual, polrelid) = 'true'"
            + " from pg_policy where polrelid = to_regclass(?) and polcmd in ('r', '*') and polqual is not null"
            + " and exists (select from unnest(polroles) r where case r when 0 then true else pg_has_role(r, 'usage') end)";

    private record Policy(boolean permissive, boolean alwaysTrue) {}

    /** Asks each time, in the current transaction if there is one, since policies change without a restart. */
    public static RowSecurity of(CountTable table, CounterSql sql) {
        return table.dialect() != Dialect.POSTGRESQL ? OFF : sql.read(() -> ask(table.name(), sql));
    }

    private static RowSecurity ask(String table, CounterSql sql) {
        if (!Boolean.TRUE.equals(sql.jdbc().queryForObject("select row_security_active(?)", Boolean.class, table))) {
            return OFF;
        }
        List<Policy> policies =
                sql.jdbc().query(POLICIES, (row, index) -> new Policy(row.getBoolean(1), row.getBoolean(2)), table);
        boolean showsAll = policies.contains(new Policy(true, true)) && !policies.contains(new Policy(false, false));
        return showsAll ? SHOWS_ALL : MAY_HIDE;
    }
}
