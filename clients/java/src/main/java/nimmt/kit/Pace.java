package nimmt.kit;

import java.util.HashSet;
import java.util.Set;
import referee.v1.MatchStart;

/**
 * Keeps the window times the slowest recent move under a quarter of the move time, so that turns
 * waiting in the bot's own queue never run out of time.
 *
 * <p>A busy machine makes any move take a few milliseconds now and then. So moves under a fiftieth
 * of the move time count by their mean, doubled, and only longer ones count singly. Even such a one
 * can be the garbage collector's doing, so once a thousand moves have been seen it takes two in a
 * thousand, unless one alone fills the quarter.
 */
final class Pace {
  private static final int MOST_TURNS = 256;
  private static final int FEWEST_MATCHES = 4;
  private static final int RECENT_MOVES = 1000;

  private final Set<String> tried = new HashSet<>();
  private final Set<String> untried = new HashSet<>();
  private int window = 1;
  private double moveMs = Double.POSITIVE_INFINITY;
  private double slowestBefore;
  private double slowest;
  private double totalMs;
  private int moves;
  private boolean mayExcuse;

  int window() {
    return window;
  }

  /** More than the window, so that the referee works on some while the bot works on others. */
  int matches() {
    return Math.max(FEWEST_MATCHES, 2 * window);
  }

  void matchStarted(MatchStart match) {
    long clockMs = Integer.toUnsignedLong(match.getClock().getMoveMs());
    moveMs = Math.min(moveMs, clockMs > 0 ? clockMs : 1000);
    if (!tried.contains(match.getRules().getName())) {
      untried.add(match.getRules().getName());
    }
  }

  void matchEnded(MatchStart match) {
    tried.add(match.getRules().getName());
    untried.remove(match.getRules().getName());
  }

  void moved(double ms) {
    moves++;
    totalMs += ms;
    if (ms > moveMs / 50) {
      if (!mayExcuse || ms > moveMs / 4) {
        slowest = Math.max(slowest, ms);
      }
      mayExcuse = false;
    }
  }

  /** Says whether the window changed. */
  boolean resize() {
    double recent = Math.max(slowest, Math.max(2 * totalMs / Math.max(moves, 1), 0.001));
    if (moves >= RECENT_MOVES) {
      slowestBefore = recent;
      slowest = 0;
      totalMs = 0;
      moves = 0;
      mayExcuse = true;
    }
    // Until a match has ended, its slowest kind of decision may be still to come.
    boolean known = !tried.isEmpty() && untried.isEmpty();
    double fits = known ? moveMs / 4 / Math.max(recent, slowestBefore) : 1;
    int before = window;
    window = Math.max(1, (int) Math.min(MOST_TURNS, fits));
    return window != before;
  }
}
