package io.github.rankcache.web.internal;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.security.Principal;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.util.StringUtils;

/** Names the visitor when the application has no resolver. A change to these texts lets every visitor count again. */
public final class Visitors {

    /** NAT64 gives every IPv4 client an address that starts with 64:ff9b. */
    private static final String TRANSLATED = "0064ff9b";

    /** Loopback and private addresses, as {@link #network} writes them. */
    private static final Pattern PRIVATE =
            Pattern.compile("(10|127|192\\.168|172\\.(1[6-9]|2\\d|3[01]))\\.|0{16}|f[cd]");

    private static final Pattern FORWARDED_FOR = Pattern.compile("(?i)\\bfor=\"?([^\";,\\s]+)");

    private Visitors() {}

    /** In WebFlux, Spring Security can give every guest the same anonymous principal. */
    public static boolean isUser(Principal principal) {
        return StringUtils.hasText(principal.getName())
                && !principal.getClass().getSimpleName().equals("AnonymousAuthenticationToken");
    }

    public static String user(Principal principal) {
        return "user " + principal.getName();
    }

    /**
     * Takes the address as a server gives it: {@code 192.0.2.1:4711} or {@code [2001:db8::1]}, say. The client that a
     * proxy names is part of the visitor. Forging it gains no more than changing the User-Agent does.
     */
    public static String guest(@Nullable String address, CountingRules.Headers headers) {
        String peer = address == null ? null : network(address);
        String forwarded = forwardedFor(headers);
        String client = forwarded == null ? peer : network(forwarded);
        // The application's own proxies take turns, so their addresses must not tell visitors apart.
        boolean peerMatters =
                peer != null && !peer.equals(client) && !PRIVATE.matcher(peer).lookingAt();
        return "guest " + (peerMatters ? peer + " " : "") + client + " " + headers.first(HttpHeaders.USER_AGENT);
    }

    private static @Nullable String forwardedFor(CountingRules.Headers headers) {
        String list = headers.first("X-Forwarded-For");
        if (StringUtils.hasText(list)) {
            return list.split(",", 2)[0].strip();
        }
        String standard = headers.first("Forwarded");
        Matcher first = standard == null ? null : FORWARDED_FOR.matcher(standard);
        return first != null && first.find() ? first.group(1) : headers.first("X-Real-IP");
    }

    /** Drops the port, and the half of an IPv6 address that a device changes at will. */
    private static String network(String address) {
        int colon = address.indexOf(':');
        if (colon == address.lastIndexOf(':')) {
            return colon < 0 ? address : address.substring(0, colon);
        }
        String literal = address.split("[]%]", 2)[0].replace("[", "");
        try {
            // In brackets it can only be read as a literal, so there is no DNS look-up.
            InetAddress parsed = InetAddress.getByName("[" + literal + "]");
            String hex = HexFormat.of().formatHex(parsed.getAddress());
            return hex.length() < 32 || hex.startsWith(TRANSLATED) ? parsed.getHostAddress() : hex.substring(0, 16);
        } catch (UnknownHostException | IllegalArgumentException notAnAddress) {
            return address;
        }
    }
}
