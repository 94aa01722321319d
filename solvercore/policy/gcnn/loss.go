package gcnn

import (
	"math"
	"slices"
)

// Loss compares a sample's scores with the expert's. If gradient is not nil, it gets weight times the derivatives.
type Loss func(scores, expert, gradient []float32, weight float64) float64

// negligible slopes are left at zero, since they would turn into slow subnormal numbers on the way back.
const negligible = 1e-12

// GradedLoss is the cross-entropy against targets in proportion to the square of the expert's scores. A near miss then
// costs little and a bad choice much, and every candidate's score teaches something.
func GradedLoss(scores, expert, gradient []float32, weight float64) (loss float64) {
	best, top := float64(slices.Max(expert)), slices.Max(scores)
	target := func(i int) float64 {
		if best <= 0 {
			return 1
		}
		ratio := float64(expert[i]) / best
		return ratio * ratio
	}
	var all, targets float64
	for i, score := range scores {
		all, targets = all+math.Exp(float64(score-top)), targets+target(i)
	}
	logAll := math.Log(all)
	for i, score := range scores {
		share, logChance := target(i)/targets, float64(score-top)-logAll
		loss -= share * logChance
		if slope := math.Exp(logChance) - share; gradient != nil && math.Abs(slope) > negligible {
			gradient[i] = float32(weight * slope)
		}
	}
	return loss
}

// CrossEntropy is the papers' loss: -log of the probability that a softmax over the candidates' scores gives to the expert's
// best, counting all that tie for best.
func CrossEntropy(scores, expert, gradient []float32, weight float64) float64 {
	best, top := slices.Max(expert), slices.Max(scores)
	topBest := float32(math.Inf(-1))
	for i, score := range scores {
		if expert[i] == best {
			topBest = max(topBest, score)
		}
	}
	// Each sum is taken relative to its own largest term, so neither can vanish.
	var all, right float64
	for i, score := range scores {
		all += math.Exp(float64(score - top))
		if expert[i] == best {
			right += math.Exp(float64(score - topBest))
		}
	}
	for i := range gradient {
		slope := math.Exp(float64(scores[i]-top)) / all
		if expert[i] == best {
			slope -= math.Exp(float64(scores[i]-topBest)) / right
		}
		if math.Abs(slope) > negligible {
			gradient[i] = float32(weight * slope)
		}
	}
	return float64(top-topBest) + math.Log(all/right)
}

// Choice returns the candidate with the highest score, the first of several.
func Choice(scores []float32) int {
	choice := 0
	for i, score := range scores {
		if score > scores[choice] {
			choice = i
		}
	}
	return choice
}

// rankOfBest counts the candidates that the network would try before one that the expert rates best.
func rankOfBest(scores, expert []float32) int {
	best, first := slices.Max(expert), -1
	for i, score := range scores {
		if expert[i] == best && (first < 0 || score > scores[first]) {
			first = i
		}
	}
	rank := 0
	for i, score := range scores {
		if score > scores[first] || (score == scores[first] && i < first) {
			rank++
		}
	}
	return rank
}

// Accuracy describes a network on a set of samples. AtK is the share of them in which one of the network's
// first K candidates has the expert's best score.
type Accuracy struct {
	Samples int     `json:"samples"`
	Loss    float64 `json:"loss"`
	At1     float64 `json:"at1"`
	At3     float64 `json:"at3"`
	At5     float64 `json:"at5"`
	At10    float64 `json:"at10"`
	// Chance is the At1 of a uniformly random choice. Ties for the best score raise it.
	Chance float64 `json:"chance"`
	// Candidates is the mean number of candidates.
	Candidates float64 `json:"candidates"`
}

func accuracyOf(loss Loss, scores, expert []float32) Accuracy {
	rank, best, ties := rankOfBest(scores, expert), slices.Max(expert), 0.0
	for _, score := range expert {
		if score == best {
			ties++
		}
	}
	within := func(k int) float64 {
		if rank < k {
			return 1
		}
		return 0
	}
	candidates := float64(len(expert))
	return Accuracy{1, loss(scores, expert, nil, 0), within(1), within(3), within(5), within(10), ties / candidates, candidates}
}

// merge makes a describe b's samples too.
func (a *Accuracy) merge(b Accuracy) {
	a.Samples += b.Samples
	share := float64(b.Samples) / float64(max(a.Samples, 1))
	a.Loss += share * (b.Loss - a.Loss)
	a.At1 += share * (b.At1 - a.At1)
	a.At3 += share * (b.At3 - a.At3)
	a.At5 += share * (b.At5 - a.At5)
	a.At10 += share * (b.At10 - a.At10)
	a.Chance += share * (b.Chance - a.Chance)
	a.Candidates += share * (b.Candidates - a.Candidates)
}
