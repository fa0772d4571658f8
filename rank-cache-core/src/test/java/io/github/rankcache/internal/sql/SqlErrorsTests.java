package io.github.rankcache.internal.sql;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SqlErrorsTests {

    @ParameterizedTest
    @CsvSource({
        "Incorrect syntax, S0001, 102, true",
        "Invalid column name, S0001, 207, true",
        "Invalid object name, S0002, 208, true",
        "The multi-part identifier could not be bound, S0001, 4104, true",
        "Not in the GROUP BY clause, S0001, 8120, true",
        "Login failed, S0001, 18456, false",
        "Cannot open database, S0001, 4060, false",
        "Database is not currently available, S0001, 40613, false",
        "Out of memory, S0001, 701, false"
    })
    void sqlServerGivesWrongQueriesAndPassingFailuresTheSameStates(
            String message, String state, int code, boolean permanent) {
        assertThat(SqlErrors.isPermanent(new SQLException(message, state, code)))
                .isEqualTo(permanent);
    }
}
