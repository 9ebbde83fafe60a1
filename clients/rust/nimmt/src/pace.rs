//! Sizes the window, so that turns waiting in the bot's own queue never run out of time.

use std::collections::HashMap;
use std::time::Duration;

use crate::pb::MatchStart;

const MOST_TURNS: u32 = 256;
const FEWEST_MATCHES: u32 = 4;
const RECENT_MOVES: u32 = 1000;

/// Keeps the window times the slowest recent move under a quarter of the move time.
///
/// A busy machine makes any move take a few milliseconds now and then. So moves under a fiftieth of
/// the move time count by their mean, doubled, and only longer ones count singly. Even such a one
/// can be the machine's doing, so once a thousand moves have been seen it takes two in a thousand,
/// unless one alone fills the quarter.
pub struct Pace {
    pub window: u32,
    move_time: Duration,
    /// Each rule set that was met, and whether a match of it has ended.
    tried: HashMap<String, bool>,
    slowest_before: Duration,
    slowest: Duration,
    spent: Duration,
    moves: u32,
    may_excuse: bool,
}

impl Pace {
    pub fn new() -> Self {
        Self {
            window: 1,
            move_time: Duration::MAX,
            tried: HashMap::new(),
            slowest_before: Duration::ZERO,
            slowest: Duration::ZERO,
            spent: Duration::ZERO,
            moves: 0,
            may_excuse: false,
        }
    }

    /// More than the window, so that the referee works on some while the bot works on others.
    pub fn matches(&self) -> u32 {
        FEWEST_MATCHES.max(2 * self.window)
    }

    pub fn match_started(&mut self, start: &MatchStart) {
        let move_ms = start.clock.as_ref().map(|clock| clock.move_ms);
        let move_time = Duration::from_millis(move_ms.filter(|&ms| ms > 0).unwrap_or(1000).into());
        self.move_time = self.move_time.min(move_time);
        self.tried.entry(rule_set(start)).or_insert(false);
    }

    pub fn match_ended(&mut self, start: &MatchStart) {
        self.tried.insert(rule_set(start), true);
    }

    pub fn moved(&mut self, took: Duration) {
        self.moves += 1;
        self.spent += took;
        if took > self.move_time / 50 {
            if !self.may_excuse || took > self.move_time / 4 {
                self.slowest = self.slowest.max(took);
            }
            self.may_excuse = false;
        }
    }

    /// Says whether the window changed.
    pub fn resize(&mut self) -> bool {
        let mean = self.spent / self.moves.max(1);
        let slowest = self.slowest.max(2 * mean).max(Duration::from_micros(1));
        if self.moves >= RECENT_MOVES {
            self.slowest_before = slowest;
            (self.slowest, self.spent, self.moves) = (Duration::ZERO, Duration::ZERO, 0);
            self.may_excuse = true;
        }
        let fits = (self.move_time / 4).div_duration_f64(slowest.max(self.slowest_before)) as u32;
        // Until a match has ended, its slowest kind of decision may be still to come.
        let known = self.tried.values().all(|&ended| ended);
        let before = self.window;
        self.window = if known { fits.clamp(1, MOST_TURNS) } else { 1 };
        self.window != before
    }
}

fn rule_set(start: &MatchStart) -> String {
    let rules = start.rules.as_ref();
    rules.map(|rules| rules.name.clone()).unwrap_or_default()
}
