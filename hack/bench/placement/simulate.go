package main

import (
	"fmt"
	"log"
	"math/rand/v2"
	"reflect"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/controllers/placement"
)

// A tick is the agent's interval. Readings are one tick old when they are used.
const (
	ticksPerMinute = 6
	cardsPerNode   = 2
	meanRun        = 30 * ticksPerMinute
	load           = 0.7
	// crashAfter is how long a job holds a card that is too small, before it is tried again.
	crashAfter = ticksPerMinute
	// A stray process takes three quarters of a card.
	meanStray    = 60 * ticksPerMinute
	meanStrayGap = 20 * meanStray
)

var nodeGiB = []int64{16, 16, 16, 16, 16, 40, 40, 40, 80, 80}

type method struct {
	name                 string
	needs, labels, agent bool
}

var methods = []method{
	{name: "Plain nvidia.com/gpu"},
	{"Espalier, labels only", true, true, false},
	{"Espalier, agent only", true, false, true},
	{"Espalier, labels and agent", true, true, true},
}

type outcome struct {
	outOfMemory int
	// A wait lasts from submission until the start that does not run out of memory, in minutes.
	waits, largeWaits []float64
}

type job struct {
	needMiB                  int64
	submitted, ready, length int
	plan                     *placement.Plan
}

type card struct {
	usedMiB               int64
	heldUntil, strayUntil int
}

type node struct {
	corev1.Node
	memoryMiB int64
	cards     [cardsPerNode]card
}

func (n *node) freeMiB(c *card, tick int) int64 {
	free := n.memoryMiB
	if c.strayUntil > tick {
		free /= 4
	}
	if c.heldUntil > tick {
		free -= c.usedMiB
	}
	return max(free, 0)
}

func (n *node) unheld(tick int) []*card {
	var cards []*card
	for i := range n.cards {
		if n.cards[i].heldUntil <= tick {
			cards = append(cards, &n.cards[i])
		}
	}
	return cards
}

func (n *node) read(tick int) v1alpha1.GPUNode {
	readings := v1alpha1.GPUReadings{Labelled: n.Labels != nil, PodsKnown: true}
	for i := range n.cards {
		device := v1alpha1.GPUDevice{MemoryMiB: &n.memoryMiB, FreeMiB: new(n.freeMiB(&n.cards[i], tick))}
		if n.cards[i].heldUntil > tick {
			device.Pods = []string{"some/pod"}
		}
		readings.Cards = append(readings.Cards, v1alpha1.GPUCard{GPUDevice: device})
	}
	return v1alpha1.GPUNode{ObjectMeta: n.ObjectMeta, Status: readings}
}

// workload has 60% small jobs, 28% that need 40 GiB cards and 12% that need 80 GiB cards.
func workload(random *rand.Rand, count int) []*job {
	var jobs []*job
	var at float64
	for range count {
		at += random.ExpFloat64() * meanRun / (load * float64(cardsPerNode*len(nodeGiB)))
		gib := 2 + random.Int64N(13)
		if class := random.Float64(); class < 0.12 {
			gib = 44 + random.Int64N(32)
		} else if class < 0.4 {
			gib = 18 + random.Int64N(20)
		}
		jobs = append(jobs, &job{needMiB: gib << 10, submitted: int(at), ready: int(at), length: 1 + int(random.ExpFloat64()*meanRun)})
	}
	return jobs
}

func simulate(m method, seed uint64, count int, strays bool, result *outcome) {
	// Separate streams give every method the same jobs and the same strays.
	queue := workload(rand.New(rand.NewPCG(seed, 1)), count)
	strayRandom, random := rand.New(rand.NewPCG(seed, 2)), rand.New(rand.NewPCG(seed, 3))
	var nodes []*node
	for i, gib := range nodeGiB {
		n := &node{Node: corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("node-", i)}}, memoryMiB: gib << 10}
		if m.labels {
			n.Labels = map[string]string{"nvidia.com/gpu.memory": fmt.Sprint(n.memoryMiB)}
		}
		nodes = append(nodes, n)
	}
	var inventory []v1alpha1.GPUNode
	for tick := 0; len(queue) > 0; tick++ {
		for _, n := range nodes {
			for i := range n.cards {
				if strays && strayRandom.IntN(meanStrayGap) == 0 {
					n.cards[i].strayUntil = tick + int(strayRandom.ExpFloat64()*meanStray)
				}
			}
		}
		queue = slices.DeleteFunc(queue, func(j *job) bool {
			if j.ready > tick {
				return false
			}
			j.replan(m, inventory)
			n := schedule(j.plan, nodes, tick, random)
			return n != nil && j.start(n, tick, random, result)
		})
		if m.agent {
			inventory = inventory[:0]
			for _, n := range nodes {
				inventory = append(inventory, n.read(tick))
			}
		}
	}
}

// replan keeps a waiting job's plan until the required nodes change, as the manager does.
func (j *job) replan(m method, inventory []v1alpha1.GPUNode) {
	request := &v1alpha1.GPURequest{}
	if m.needs {
		request.MinMemory = fmt.Sprint(j.needMiB, "Mi")
	}
	if plan := placement.For(request, placement.Cluster{Nodes: inventory}, time.Time{}); j.plan == nil || !reflect.DeepEqual(plan.Required, j.plan.Required) {
		j.plan = &plan
	}
}

// start takes any free card, as the kubelet may, and reports whether the job fitted.
func (j *job) start(n *node, tick int, random *rand.Rand, result *outcome) bool {
	cards := n.unheld(tick)
	c := cards[random.IntN(len(cards))]
	if n.freeMiB(c, tick) < j.needMiB {
		result.outOfMemory++
		c.usedMiB, c.heldUntil, j.ready = 0, tick+crashAfter, tick+crashAfter
		return false
	}
	c.usedMiB, c.heldUntil = j.needMiB, tick+j.length
	wait := float64(tick-j.submitted) / ticksPerMinute
	result.waits = append(result.waits, wait)
	if j.needMiB > 40<<10 {
		result.largeWaits = append(result.largeWaits, wait)
	}
	return true
}

// schedule scores as the default scheduler does: scaled node affinity counts twice and free room once.
func schedule(plan *placement.Plan, nodes []*node, tick int, random *rand.Rand) *node {
	var required *nodeaffinity.LazyErrorNodeSelector
	if plan.Required != nil {
		required = nodeaffinity.NewLazyErrorNodeSelector(&corev1.NodeSelector{NodeSelectorTerms: plan.Required})
	}
	feasible := slices.DeleteFunc(slices.Clone(nodes), func(n *node) bool {
		if full := len(n.unheld(tick)) == 0; full || required == nil {
			return full
		}
		matches, err := required.Match(&n.Node)
		if err != nil {
			log.Fatal(err)
		}
		return !matches
	})
	if len(feasible) == 0 {
		return nil
	}
	preferred, err := nodeaffinity.NewPreferredSchedulingTerms(plan.Preferred)
	if err != nil {
		log.Fatal(err)
	}
	top := int64(1)
	for _, n := range feasible {
		top = max(top, preferred.Score(&n.Node))
	}
	score := func(n *node) int { return int(200*preferred.Score(&n.Node)/top) + 100*len(n.unheld(tick))/cardsPerNode }
	random.Shuffle(len(feasible), func(i, j int) { feasible[i], feasible[j] = feasible[j], feasible[i] })
	return slices.MaxFunc(feasible, func(a, b *node) int { return score(a) - score(b) })
}
