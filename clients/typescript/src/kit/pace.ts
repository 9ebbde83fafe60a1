// Sizes the window, so that turns waiting in the bot's own queue never run out of time.

const MOST_TURNS = 256;
const FEWEST_MATCHES = 4;
const RECENT_MOVES = 1000;

/**
 * Keeps the window times the slowest recent move under a quarter of the move time.
 *
 * A busy machine makes any move take a few milliseconds now and then. So moves under a fiftieth of
 * the move time count by their mean, doubled, and only longer ones count singly. Even such a one
 * can be the garbage collector's doing, so once a thousand moves have been seen it takes two in a
 * thousand, unless one alone fills the quarter.
 */
export class Pace {
  window = 1;
  #moveMs = Infinity;
  #tried = new Set<string>();
  #untried = new Set<string>();
  #slowestBefore = 0;
  #slowest = 0;
  #totalMs = 0;
  #moves = 0;
  #mayExcuse = false;

  /** More than the window, so that the referee works on some while the bot works on others. */
  get matches(): number {
    return Math.max(FEWEST_MATCHES, 2 * this.window);
  }

  matchStarted(ruleSet: string, moveMs: number | undefined): void {
    this.#moveMs = Math.min(this.#moveMs, moveMs || 1000);
    if (!this.#tried.has(ruleSet)) this.#untried.add(ruleSet);
  }

  matchEnded(ruleSet: string): void {
    this.#tried.add(ruleSet);
    this.#untried.delete(ruleSet);
  }

  moved(ms: number): void {
    this.#moves += 1;
    this.#totalMs += ms;
    if (ms > this.#moveMs / 50) {
      if (!this.#mayExcuse || ms > this.#moveMs / 4) this.#slowest = Math.max(this.#slowest, ms);
      this.#mayExcuse = false;
    }
  }

  /** Says whether the window changed. */
  resize(): boolean {
    const slowest = Math.max(this.#slowest, (2 * this.#totalMs) / Math.max(this.#moves, 1), 0.001);
    if (this.#moves >= RECENT_MOVES) {
      this.#slowestBefore = slowest;
      this.#slowest = this.#totalMs = this.#moves = 0;
      this.#mayExcuse = true;
    }
    // Until a match has ended, its slowest kind of decision may be still to come.
    const known = this.#tried.size > 0 && this.#untried.size === 0;
    const fits = known ? this.#moveMs / 4 / Math.max(slowest, this.#slowestBefore) : 1;
    const before = this.window;
    this.window = Math.max(1, Math.floor(Math.min(MOST_TURNS, fits)));
    return this.window !== before;
  }
}
