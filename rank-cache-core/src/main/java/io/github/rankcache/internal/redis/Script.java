package io.github.rankcache.internal.redis;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.core.io.ClassPathResource;
import org.springframework.util.ClassUtils;

/**
 * A Lua script. It returns one flat array of strings, whole numbers and {@code false}, and every key it touches is in
 * KEYS.
 */
public final class Script {
    private static final Pattern COMMENT_LINE = Pattern.compile("(?m)^ *--.*$");
    private static final Pattern INCLUDE = Pattern.compile("(?m)^--#include (\\S+)$");

    private static final String REST = "--#rest";

    private final Command.Code code;

    private Script(String text) {
        this.code = new Command.Code(text);
    }

    /**
     * Reads a file in {@code owner}'s package. A line {@code --#include path} stands for that file, relative to the
     * same package. If that file has a line {@code --#rest}, what follows the include goes there.
     */
    public static Script load(Class<?> owner, String file) {
        return new Script(COMMENT_LINE.matcher(expand(owner, read(owner, file))).replaceAll(""));
    }

    private static String expand(Class<?> owner, String text) {
        Matcher include = INCLUDE.matcher(text);
        if (!include.find()) {
            return text;
        }
        String included = expand(owner, read(owner, include.group(1)));
        String rest = expand(owner, text.substring(include.end()));
        return text.substring(0, include.start())
                + (included.contains(REST) ? included.replace(REST, rest) : included + rest);
    }

    private static String read(Class<?> owner, String file) {
        String path = ClassUtils.addResourcePathToPackagePath(owner, file);
        try {
            return new ClassPathResource(path, owner.getClassLoader()).getContentAsString(StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Begins a call, to which keys and arguments are then added. */
    public Command command() {
        return new Command(code);
    }
}
