package io.github.rankcache.counter.internal.write;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.Base64;

/** Hides visitors: 96 bits of SHA-256, salted so that the hashes of two counters cannot be matched with each other. */
final class VisitorHash {
    private static final int BYTES = 12;

    private final byte[] salt;

    VisitorHash(String salt) {
        this.salt = salt.getBytes(UTF_8);
    }

    String of(String visitor) {
        MessageDigest digest = newDigest();
        digest.update(salt);
        return Base64.getUrlEncoder().encodeToString(Arrays.copyOf(digest.digest(visitor.getBytes(UTF_8)), BYTES));
    }

    static MessageDigest newDigest() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every Java platform has SHA-256", e);
        }
    }
}
