package imitate

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"time"

	"github.com/espalier-ops/espalier/solvercore/policy/learn"
	"github.com/espalier-ops/espalier/solvercore/policy/parts/branching/sample"
)

// minSamples are needed to train and to measure a network at all.
var minSamples = [roles]int{batchSize, 1, 1}

const (
	maxScratchBytes = 8 << 30
	// maxRepeats bounds how often an instance is solved, each time with a new seed.
	maxRepeats = 50
	// rootSolvesToGiveUp is how many solves must all end at the root to show that the family never branches.
	rootSolvesToGiveUp = 24
	// overtime is the share of the stage's length by which it may run late while it has too few samples.
	overtime = 0.5
)

// TagFormat makes a sampled solve's tag from its role, and its turn among the solves of that role.
const TagFormat = "%d-%d"

// sampler holds the samples, and counts the solves that they came from.
type sampler struct {
	pools     [roles][]int // the instances of each role
	sets      [roles]*sample.Set
	solves    learn.Counts
	turns     [roles]int // the next of each role
	running   [roles]int
	trainedOn map[int]bool
	// branched counts the solves that did, and atRoot those that finished without.
	branched, atRoot int
}

func (s *sampler) counts() (counts learn.Counts) {
	for r := range roles {
		*countOf(&counts, r) = s.sets[r].Len()
	}
	return counts
}

func (s *sampler) add(o learn.Observation) error {
	var (
		r       Role
		turn    int
		finding Finding
	)
	if _, err := fmt.Sscanf(o.Tag, TagFormat, &r, &turn); err != nil || r < 0 || r >= roles {
		return fmt.Errorf("%q is not the tag of a sampled solve", o.Tag)
	}
	s.turns[r] = max(s.turns[r], turn+1)
	s.running[r] = max(s.running[r]-1, 0)
	if len(o.Runs) == 0 || o.Runs[0].Finding == nil {
		return nil
	}
	if err := gob.NewDecoder(bytes.NewReader(o.Runs[0].Finding)).Decode(&finding); err != nil {
		return fmt.Errorf("reading samples: %w", err)
	}
	*countOf(&s.solves, r)++
	if finding.Branched {
		s.branched++
	} else if o.Runs[0].Finished() {
		s.atRoot++
	}
	if r == ForTraining {
		if s.trainedOn == nil {
			s.trainedOn = map[int]bool{}
		}
		s.trainedOn[s.instance(r, turn)] = true
	}
	return s.sets[r].Add(&finding.Shard)
}

func (s *sampler) instance(r Role, turn int) int { return s.pools[r][turn%len(s.pools[r])] }

// window returns the time that sampling may still take.
func (s *sampler) window(view learn.View) time.Duration {
	var size int64
	window := view.Left()
	for r, set := range s.sets {
		size += set.Bytes()
		if set.Len() < minSamples[r] {
			window = view.Left() + time.Duration(overtime*float64(view.Length))
		}
	}
	if size >= maxScratchBytes || s.branched == 0 && s.atRoot >= rootSolvesToGiveUp {
		return 0
	}
	return window
}

// neediest returns the role that is furthest from its goal, or false if none needs more.
func (s *sampler) neediest(goals learn.Counts) (neediest Role, found bool) {
	perSolve := 1 + s.counts().Total()/max(s.solves.Total(), 1)
	var minShare float64
	for r := range roles {
		goal := *countOf(&goals, r)
		if s.sets[r].Len() >= goal || s.turns[r] >= maxRepeats*len(s.pools[r]) {
			continue
		}
		// Counting turns keeps a role whose instances give no samples from taking every solve.
		expected := max(s.sets[r].Len()+perSolve*s.running[r], perSolve*s.turns[r]/4)
		share := float64(expected+s.turns[r]) / float64(goal)
		if !found || share < minShare {
			neediest, minShare = r, share
			found = true
		}
	}
	return neediest, found
}

// nextSample asks for one solve under the best settings so far.
func (l *Learner) nextSample(view learn.View) *learn.Job {
	s := &l.sampler
	r, needed := s.neediest(l.Goals)
	window := s.window(view)
	if !needed || window <= 0 || l.whyNotSample(view) != "" {
		return nil
	}
	turn := s.turns[r]
	s.turns[r]++
	s.running[r]++
	// There is time for some 60 instances where roots are quick, and for a few of each role where they are not.
	threadTime := view.Length * time.Duration(view.Slots)
	random := l.random(solveStream, turn*int(roles)+int(r))
	choice, _ := view.Best(Engine)
	return &learn.Job{
		Instance: s.instance(r, turn), Seed: int64(random.Int32()), Tag: fmt.Sprintf(TagFormat, r, turn), Choice: choice, Window: window,
		Probe: &probe{
			Candidates: l.Candidates, Features: l.Features, Effort: l.Effort, Seed: random.Uint64(),
			MinTree: threadTime / 60, MaxTree: min(threadTime/10, view.Length/2),
		},
	}
}

// whyNotFit says why no network can be trained on the samples, if none can.
func (s *sampler) whyNotFit() string {
	switch samples := s.counts(); {
	case s.neverBranched():
		return fmt.Sprintf(neverBranches, s.atRoot)
	case s.branched == 0:
		return "No solve got past its root in the time for sampling, so there is no network; give a larger budget or smaller instances."
	case samples.Train < minSamples[ForTraining] || samples.Validation < minSamples[ForValidation]:
		return fmt.Sprintf("There is no network, because %d training and %d validation samples are too few; give a larger budget or more instances.",
			samples.Train, samples.Validation)
	}
	return ""
}

func (s *sampler) neverBranched() bool { return s.branched == 0 && s.atRoot > 0 }
