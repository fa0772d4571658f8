package io.github.rankcache.internal.sql;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Makes a query that works in a SQL console work in a prepared statement, also as a subquery. */
public final class QueryText {
    private static final String ESCAPED_STRING = "'(?:[^'\\\\]++|\\\\.|'')*+'";
    private static final Pattern STANDARD_TOKEN = tokens(
            "--[^\\r\\n]*+|/\\*.*?\\*/",
            "[eE]" + ESCAPED_STRING + "|'[^']*+'|\"[^\"]*+\"|`[^`]*+`|(?<tag>\\$(?:[^\\W\\d]\\w*)?\\$).*?\\k<tag>");

    /** In MySQL, {@code --} starts a comment only before a space, and a comment that starts with ! is code. */
    private static final Pattern MYSQL_TOKEN = tokens(
            "(?:--(?!\\S)|#)[^\\r\\n]*+|/\\*(?!M?!).*?\\*/", ESCAPED_STRING + "|\"(?:[^\"\\\\]++|\\\\.)*+\"|`[^`]*+`");

    private static final Pattern WRITES = Pattern.compile(
            "^(insert|update|delete|merge|replace|truncate|create|alter|drop|rename|grant|revoke) |; [^;]"
                    + "|[()] (delete from|insert into|merge into|update [^()]{1,200} set) ",
            Pattern.CASE_INSENSITIVE);

    private static final Pattern SELECTS = Pattern.compile("(select|with|\\() ", Pattern.CASE_INSENSITIVE);

    private static final Pattern QUOTE = Pattern.compile("['\"`$]");

    private QueryText() {}

    private static Pattern tokens(String comment, String quoted) {
        return Pattern.compile(
                "(?<filler>\\s++|;|" + comment + ")|" + quoted + "|[\\p{L}_][\\p{L}\\d_$]*+|\\?\\?|.", Pattern.DOTALL);
    }

    /**
     * Drops the semicolons and comments at the end. On PostgreSQL it also doubles each {@code ?} outside quotes and
     * comments, because the driver would take jsonb's {@code ?}, {@code ?|} and {@code ?&} for parameters.
     */
    public static String forJdbc(String query, Dialect dialect) {
        StringBuilder sql = new StringBuilder();
        int end = 0;
        Matcher token = split(query, dialect);
        while (token.find()) {
            sql.append(dialect == Dialect.POSTGRESQL && token.group().equals("?") ? "??" : token.group());
            if (token.group("filler") == null) {
                end = sql.length();
            }
        }
        return sql.substring(0, end);
    }

    /** Returns a from clause that names the query's rows {@code t}. */
    public static String from(String query) {
        return " from (\n" + query + "\n) t";
    }

    /** Returns a statement that has the query's columns and reads no rows. */
    public static String noRows(String query) {
        return "select *" + from(query) + " where 1 = 0";
    }

    /** Tells whether the text changes rows or tables, or has a second statement, which could commit. */
    static boolean writes(String query, Dialect dialect) {
        return WRITES.matcher(words(query, dialect)).find();
    }

    /** Tells whether the text starts as a query that can be a subquery, unlike the call of a procedure. */
    public static boolean isSelect(String query, Dialect dialect) {
        return SELECTS.matcher(words(query, dialect)).lookingAt();
    }

    /** Returns the tokens, each followed by a space. Comments are left out, and anything quoted is an underscore. */
    private static String words(String query, Dialect dialect) {
        StringBuilder words = new StringBuilder();
        Matcher token = split(query, dialect);
        while (token.find()) {
            if (token.group("filler") == null) {
                words.append(QUOTE.matcher(token.group()).find() ? "_" : token.group())
                        .append(' ');
            } else if (token.group().equals(";") && !words.isEmpty()) {
                words.append("; ");
            }
        }
        return words.toString();
    }

    private static Matcher split(String query, Dialect dialect) {
        return (dialect.isMySqlFamily() ? MYSQL_TOKEN : STANDARD_TOKEN).matcher(query);
    }
}
