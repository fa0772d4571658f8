package io.github.rankcache.rank.internal;

import io.github.rankcache.internal.Ids;
import io.github.rankcache.internal.Names;
import io.github.rankcache.rank.Board;
import io.github.rankcache.rank.Ranking;
import java.time.Instant;
import java.util.List;
import java.util.stream.Collectors;

/** The handle of a board, or of one of its scopes. */
final class ScopeBoard extends WindowRanking implements Board {
    ScopeBoard(BoardEngine board, String scope) {
        super(board, scope, board.definition.windows.get(0));
    }

    @Override
    public void add(Object id, double points) {
        board.add(scope, id, Math.floorDiv(board.node.clock().millis(), 1000), Write.Points.checked(points), false);
    }

    @Override
    public void add(Object id, double points, Instant at) {
        if (at == null) {
            throw new IllegalArgumentException("The time is null. Pass the event's time, or leave it out for now.");
        }
        Instant now = board.node.clock().instant();
        if (at.isAfter(now.plusSeconds(Generation.CLOCK_TOLERANCE_SECONDS))) {
            throw new IllegalArgumentException("The time " + at + " is more than 5 minutes after now, " + now
                    + ". Check the zone that it was read in.");
        }
        long second = at.getEpochSecond();
        board.add(scope, id, second, Write.Points.checked(points), second < now.getEpochSecond());
    }

    @Override
    public void remove(Object id) {
        board.erase(scope, Ids.text(id));
    }

    @Override
    public void clear() {
        board.erase(scope, null);
    }

    @Override
    public Ranking window(String name) {
        List<Window> windows = board.definition.windows;
        Window window = windows.stream()
                .filter(known -> known.name().equals(name))
                .findFirst()
                .or(() -> Window.parse(String.valueOf(name)).filter(windows::contains))
                .orElseThrow(() -> new IllegalArgumentException(
                        "Board " + board.name() + " has no window " + Names.quote(name) + ". Known: "
                                + windows.stream().map(Window::name).collect(Collectors.joining(", ")) + "."));
        return new WindowRanking(board, scope, window);
    }

    @Override
    public Board scope(Object name) {
        if (!scope.equals(BoardKeys.ROOT)) {
            throw new IllegalArgumentException("Scope " + Names.quote(scope) + " of board " + board.name()
                    + " cannot have scopes. Join the two into one name.");
        }
        return new ScopeBoard(board, Ids.text(name, "scope"));
    }
}
