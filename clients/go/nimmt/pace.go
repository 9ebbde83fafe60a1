package nimmt

import (
	"math"
	"time"
)

const (
	mostTurns     = 256
	fewestMatches = 4
	recentMoves   = 1000
)

// pace sizes the window so that a full one is answered in a quarter of the move time.
//
// A busy machine delays any move a little now and then. So short moves count by twice their mean,
// and only those over a fiftieth of the move time count singly. Even such a one can be the
// garbage collector's doing, so once a thousand moves have been seen it takes two in a thousand,
// unless one alone fills the quarter.
type pace struct {
	window   uint32
	moveTime time.Duration
	// tried has each rule set that was met, and whether a match of it has ended.
	tried                         map[string]bool
	slowest, slowestBefore, spent time.Duration
	moves                         int
	mayExcuse                     bool
}

func newPace() *pace {
	return &pace{window: 1, moveTime: math.MaxInt64, tried: map[string]bool{}}
}

// matches exceeds the window, so that the referee works on some while the bot works on others.
func (p *pace) matches() uint32 { return max(fewestMatches, 2*p.window) }

func (p *pace) matchStarted(ruleSet string, moveTime time.Duration) {
	p.moveTime = min(p.moveTime, moveTime)
	if !p.tried[ruleSet] {
		p.tried[ruleSet] = false
	}
}

func (p *pace) matchEnded(ruleSet string) { p.tried[ruleSet] = true }

func (p *pace) moved(took time.Duration) {
	p.moves++
	p.spent += took
	if took > p.moveTime/50 {
		if !p.mayExcuse || took > p.moveTime/4 {
			p.slowest = max(p.slowest, took)
		}
		p.mayExcuse = false
	}
}

// resize reports whether the window changed.
func (p *pace) resize() bool {
	slowest := max(p.slowest, 2*p.spent/time.Duration(max(p.moves, 1)), time.Microsecond)
	if p.moves >= recentMoves {
		p.slowestBefore, p.slowest, p.spent, p.moves = slowest, 0, 0, 0
		p.mayExcuse = true
	}
	before := p.window
	p.window = uint32(max(1, min(mostTurns, p.moveTime/4/max(slowest, p.slowestBefore))))
	for _, ended := range p.tried {
		// Until a match has ended, its slowest kind of decision may be still to come.
		if !ended {
			p.window = 1
		}
	}
	return p.window != before
}
