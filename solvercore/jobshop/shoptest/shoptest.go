// Package shoptest gives tests and benchmarks their shops and the answers to compare with.
package shoptest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/espalier-ops/espalier/solvercore/jobshop"
)

// Published is a public instance with the best known bounds on its objective.
type Published struct {
	Name         string
	Shop         *jobshop.Shop
	Lower, Upper int
}

// Classic loads the 162 classic instances from the folder of public data.
func Classic(data string) ([]Published, error) {
	return load(filepath.Join(data, "jobshop", "instances.csv"), func(cell func(string) string) (*jobshop.Shop, error) {
		text := fmt.Sprintf("%s %s\n%s\n", cell("jobs"), cell("machines"), strings.ReplaceAll(cell("operations"), ";", "\n"))
		return jobshop.Read(cell("name"), strings.NewReader(text))
	})
}

// Flexible loads Brandimarte's and Kacem's instances from the folder of public data.
func Flexible(data string) ([]Published, error) {
	folder := filepath.Join(data, "jobshop", "flexible")
	return load(filepath.Join(folder, "bounds.csv"), func(cell func(string) string) (*jobshop.Shop, error) {
		file, err := os.Open(filepath.Join(folder, cell("name")+".fjs"))
		if err != nil {
			return nil, err
		}
		defer file.Close()
		return jobshop.Read(file.Name(), file)
	})
}

func load(path string, read func(cell func(column string) string) (*jobshop.Shop, error)) ([]Published, error) {
	rows, err := readTable(path)
	if err != nil {
		return nil, err
	}
	all := make([]Published, len(rows.Rows))
	for i, row := range rows.Rows {
		cell := func(column string) string { return row.Cells[rows.Column(column)] }
		p := &all[i]
		p.Name = cell("name")
		if p.Shop, err = read(cell); err != nil {
			return nil, err
		}
		if p.Lower, err = strconv.Atoi(cell("lower_bound")); err != nil {
			return nil, err
		}
		if p.Upper, err = strconv.Atoi(cell("upper_bound")); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// Odd makes a seeded shop with up to the given numbers of jobs, operations in a job, and machines. Jobs repeat and
// skip machines; by turns the seeds add choices of machine, zero lengths, release times, and durations far apart.
func Odd(seed uint64, jobs, steps, machines int) *jobshop.Shop {
	random := rand.New(rand.NewPCG(seed, seed))
	flexible, zeros, releases := seed&1 != 0, seed&2 != 0, seed&4 != 0
	longest := []int{3, 20, 99, 1_000_000}[seed>>3%4]
	nearly := func(most int) int { return most - random.IntN((most+1)/2) }
	duration := func() int {
		switch kind := random.IntN(8); {
		case kind == 0 && zeros:
			return 0
		case kind == 1:
			return 1
		}
		return 1 + random.IntN(longest)
	}
	shop := jobshop.FromRoutes(nearly(machines), nil)
	for j := range nearly(jobs) {
		job := jobshop.Job{Name: strconv.Itoa(j)}
		for k := range nearly(steps) {
			operation, choices := jobshop.Operation{Step: k + 1}, 1
			if flexible {
				choices += random.IntN(min(3, len(shop.Machines)))
			}
			for _, machine := range random.Perm(len(shop.Machines))[:choices] {
				operation.Choices = append(operation.Choices, jobshop.Choice{Machine: machine, Duration: duration()})
			}
			if releases && random.IntN(3) == 0 {
				operation.Release = random.IntN(2 * longest)
			}
			job.Operations = append(job.Operations, operation)
		}
		shop.Jobs = append(shop.Jobs, job)
	}
	return shop
}

// BruteForce returns the least makespan of a tiny shop. It tries every schedule in which no operation could start
// sooner, placing the operations in order of their starts, and gives up only where one job alone ends too late.
func BruteForce(shop *jobshop.Shop) int {
	best := math.MaxInt
	next, jobFree, machineFree := make([]int, len(shop.Jobs)), make([]int, len(shop.Jobs)), make([]int, len(shop.Machines))
	var place func(left, lastStart, makespan int)
	place = func(left, lastStart, makespan int) {
		for j, job := range shop.Jobs {
			end := max(jobFree[j], lastStart)
			for _, operation := range job.Operations[next[j]:] {
				end = max(end, operation.Release) + operation.Shortest().Duration
			}
			if max(makespan, end) >= best {
				return
			}
		}
		if left == 0 {
			best = makespan
		}
		for j, job := range shop.Jobs {
			if next[j] == len(job.Operations) {
				continue
			}
			operation := job.Operations[next[j]]
			for _, choice := range operation.Choices {
				jobWas, machineWas := jobFree[j], machineFree[choice.Machine]
				start := max(jobWas, operation.Release)
				if choice.Duration > 0 {
					start = max(start, machineWas)
					machineFree[choice.Machine] = start + choice.Duration
				}
				if start >= lastStart {
					jobFree[j] = start + choice.Duration
					next[j]++
					place(left-1, start, max(makespan, jobFree[j]))
					next[j]--
				}
				jobFree[j], machineFree[choice.Machine] = jobWas, machineWas
			}
		}
	}
	place(shop.OperationCount(), 0, 0)
	return best
}
