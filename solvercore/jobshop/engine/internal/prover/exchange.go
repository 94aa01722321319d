package prover

import (
	"slices"
	"sync"

	"github.com/espalier-ops/espalier/solvercore/jobshop/engine/internal/flat"
)

// Exchange passes nogoods between provers of one problem, whose ceilings differ at one level only. It keeps only the most recent.
type Exchange struct {
	mutex  sync.Mutex
	posts  [4096]post
	posted int
}

// post is a nogood that holds under a ceiling and all lower ones.
type post struct {
	author     *Prover
	ceiling    flat.Score
	glue       int32
	conditions []lit
}

const maxSharedGlue = 8

// Join makes the prover share nogoods through an exchange.
func (p *Prover) Join(exchange *Exchange) {
	p.exchange = exchange
	p.onLearn = func(glue int32, conditions []lit) {
		if glue > maxSharedGlue {
			return
		}
		exchange.mutex.Lock()
		defer exchange.mutex.Unlock()
		exchange.posts[exchange.posted%len(exchange.posts)] = post{p, p.ceiling, glue, slices.Clone(conditions)}
		exchange.posted++
	}
}

// collect adds the others' new nogoods. It runs at the root, and stops at any that needs a lower ceiling.
func (p *Prover) collect() {
	if p.exchange == nil {
		return
	}
	p.exchange.mutex.Lock()
	defer p.exchange.mutex.Unlock()
	for p.collected = max(p.collected, p.exchange.posted-len(p.exchange.posts)); p.collected < p.exchange.posted; p.collected++ {
		post := &p.exchange.posts[p.collected%len(p.exchange.posts)]
		if slices.Compare(post.ceiling[:], p.ceiling[:]) < 0 {
			return
		}
		if post.author != p {
			p.nogood = append(p.nogood[:0], post.conditions...)
			p.forbid(post.glue, p.nogood...)
		}
	}
}
