package io.github.rankcache.internal.redis;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RedisErrorTests {
    /** Redisson adds the channel and the command, with its arguments, to an error. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
        FULL | OOM command not allowed when used memory > 'maxmemory'.
        FULL | " command not allowed when used memory > 'maxmemory'. script: 5f, on @user_script:9.. channel: [id: 0x1]"
        FULL | ERR Error running script (call to f_5f): @user_script:9: @user_script: 9: -OOM command not allowed
        READ_ONLY | ERR READONLY You can't write against a read only instance
        TRY_LATER | ERR redis temporary failure
        NEVER | WRONGTYPE Operation against a key holding the wrong kind of value
        NEVER | ERR Error running script (call to f_5f): @user_script:9: WRONGTYPE Operation against a key
        NEVER | NOPERM this user has no permissions to access one of the keys used as arguments
        NEVER | ERR ACL failure in script: User app has no permissions to run the 'zadd' command
        REJECTED | ERR backend is busy. channel: [id: 0x1] command: (EVALSHA), params: [WRONGTYPE -OOM ]
        UNREACHABLE | Redis server response timeout (3000 ms) occured. Command: (EVALSHA), params: [WRONGTYPE ]
        """)
    void errorsAreUnderstoodInTheWordsOfEachServerAndDriver(String kind, String text) {
        assertThat(RedisError.of(new IllegalStateException(text))).hasToString(kind);
    }
}
