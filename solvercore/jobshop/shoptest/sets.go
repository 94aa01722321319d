package shoptest

import (
	"archive/tar"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/espalier-ops/espalier/solvercore/jobshop"
	"github.com/espalier-ops/espalier/solvercore/table"
)

// sets has a reader for each folder of public scheduling data. The variant is what follows # in an instance's name.
var sets = map[string]func(text, variant string) (*jobshop.Shop, error){
	"weighted-tardiness":  readWeightedTardiness,
	"operators":           readOperators,
	"workers":             ofNumbers(readWorkers),
	"assembly":            ofNumbers(readAssembly),
	"setup-fattahi":       ofNumbers(readFattahi),
	"setup-flow-shop":     ofNumbers(readSetupFlowShop),
	"tardiness-flow-shop": ofNumbers(readTardinessFlowShop),
	"printing-shop":       readPrintingShop,
}

func ofNumbers(read func(*numbers) *jobshop.Shop) func(text, variant string) (*jobshop.Shop, error) {
	return func(text, _ string) (*jobshop.Shop, error) {
		return read(new(numbers(strings.Fields(comment.ReplaceAllString(text, ""))))), nil
	}
}

// Set loads the instances of one public set whose names match a pattern. Upper is [math.MaxInt] if none is known.
//
// The bounds of the flow shops are for one order on all machines, which a shop does not insist on, so only Upper holds.
// The printing shops lose the rules that a shop lacks, and with them both bounds.
func Set(data, set string, wanted *regexp.Regexp) ([]Published, error) {
	folder := filepath.Join(data, "scheduling", set)
	rows, err := readTable(filepath.Join(folder, "bounds.csv"))
	if err != nil {
		return nil, err
	}
	var all []Published
	for _, row := range rows.Rows {
		file, variant, _ := strings.Cut(row.Cells[0], "#")
		name, _, _ := strings.Cut(filepath.Base(file), ".")
		p := Published{Name: strings.TrimSuffix(set+"/"+name+"/"+variant, "/"), Upper: math.MaxInt}
		if !wanted.MatchString(p.Name) {
			continue
		}
		text, err := readInstance(folder, file)
		if err != nil {
			return nil, err
		}
		if p.Shop, err = sets[set](text, variant); err != nil {
			return nil, fmt.Errorf("%s: %w", p.Name, err)
		}
		if lower, err := strconv.Atoi(row.Cells[rows.Column("lower")]); err == nil && !strings.HasSuffix(set, "-shop") {
			p.Lower = lower
		}
		if upper, err := strconv.Atoi(row.Cells[rows.Column("upper")]); err == nil && set != "printing-shop" {
			p.Upper = upper
		}
		all = append(all, p)
	}
	return all, nil
}

func readTable(path string) (*table.Table, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return table.Read(path, file)
}

// readInstance returns a file of a folder, which may be compressed or lie in the folder's archive.
func readInstance(folder, name string) (string, error) {
	path, packed := filepath.Join(folder, "instances.tar.gz"), true
	if _, err := os.Stat(path); err != nil {
		path, packed = filepath.Join(folder, name), false
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	var content io.Reader = file
	if strings.HasSuffix(path, ".gz") {
		if content, err = gzip.NewReader(file); err != nil {
			return "", err
		}
	}
	if packed {
		archive := tar.NewReader(content)
		for header := (&tar.Header{}); header.Name != name; {
			if header, err = archive.Next(); err != nil {
				return "", fmt.Errorf("%s in %s: %w", name, path, err)
			}
		}
		content = archive
	}
	text, err := io.ReadAll(content)
	return string(text), err
}

// numbers hands out the whole numbers of a text, without its comments. The files are trusted.
type numbers []string

var comment = regexp.MustCompile(`#.*`)

func (n *numbers) next() int {
	value, _ := strconv.Atoi((*n)[0])
	*n = (*n)[1:]
	return value
}

func (n *numbers) choices(firstMachine int) (choices []jobshop.Choice) {
	for range n.next() {
		choices = append(choices, jobshop.Choice{Machine: n.next() - firstMachine, Duration: n.next()})
	}
	return choices
}

// setups reads a matrix for each machine, over families named by their numbers.
func (n *numbers) setups(shop *jobshop.Shop, families int) {
	for m := range shop.Machines {
		for pair := range families * families {
			shop.Setups = append(shop.Setups, jobshop.Setup{Machine: m, From: strconv.Itoa(pair / families), To: strconv.Itoa(pair % families), Duration: n.next()})
		}
	}
}

func (n *numbers) flowShop(jobs, machines int) *jobshop.Shop {
	routes := make([][]jobshop.Choice, jobs)
	for j := range routes {
		for m := range machines {
			routes[j] = append(routes[j], jobshop.Choice{Machine: m, Duration: n.next()})
		}
	}
	return jobshop.FromRoutes(machines, routes)
}

func readWeightedTardiness(text, variant string) (*jobshop.Shop, error) {
	shop, err := jobshop.Read("shop", strings.NewReader(text))
	if err != nil {
		return nil, err
	}
	tenths, err := strconv.Atoi(strings.NewReplacer("f=", "", ".", "").Replace(variant))
	shop.Objective = jobshop.Tardiness
	for j, job := range shop.Jobs {
		due := &jobshop.Due{Weight: 2}
		for _, operation := range job.Operations {
			due.Time += operation.Choices[0].Duration
		}
		due.Time = due.Time * tenths / 10
		if fifth := len(shop.Jobs) / 5; j < fifth {
			due.Weight = 4
		} else if j >= len(shop.Jobs)-fifth {
			due.Weight = 1
		}
		shop.Jobs[j].Due = due
	}
	return shop, err
}

func readOperators(text, variant string) (*jobshop.Shop, error) {
	shop, err := jobshop.Read("shop", strings.NewReader(text))
	if err != nil {
		return nil, err
	}
	count, err := strconv.Atoi(strings.TrimPrefix(variant, "operators="))
	shop.Resources = []jobshop.Resource{{Name: "operators", Count: count}}
	for _, job := range shop.Jobs {
		for _, operation := range job.Operations {
			operation.Choices[0].Needs = []int{0}
		}
	}
	return shop, err
}

func readWorkers(n *numbers) *jobshop.Shop {
	jobs := n.next()
	shop := jobshop.FromRoutes(n.next(), make([][]jobshop.Choice, jobs))
	for r := range n.next() {
		shop.Resources = append(shop.Resources, jobshop.Resource{Name: strconv.Itoa(r), Count: 1})
	}
	for j := range shop.Jobs {
		for k := range n.next() {
			operation := jobshop.Operation{Step: k + 1}
			for range n.next() {
				machine := n.next() - 1
				for _, worker := range n.choices(1) {
					operation.Choices = append(operation.Choices, jobshop.Choice{Machine: machine, Duration: worker.Duration, Needs: []int{worker.Machine}})
				}
			}
			shop.Jobs[j].Operations = append(shop.Jobs[j].Operations, operation)
		}
	}
	return shop
}

// fromGraph makes jobs of operations with any precedences. An operation continues the job of a sole predecessor that
// has no other successor.
func fromGraph(machines int, operations []jobshop.Operation, arcs [][2]int) *jobshop.Shop {
	shop := jobshop.FromRoutes(machines, nil)
	before, after := make([][]int, len(operations)), make([][]int, len(operations))
	for _, arc := range arcs {
		after[arc[0]], before[arc[1]] = append(after[arc[0]], arc[1]), append(before[arc[1]], arc[0])
	}
	continues := func(i int) bool { return len(before[i]) == 1 && len(after[before[i][0]]) == 1 }
	jobOf := make([]int, len(operations))
	var firsts []int
	for first := range operations {
		if continues(first) {
			continue
		}
		job := jobshop.Job{Name: strconv.Itoa(len(shop.Jobs))}
		for i := first; ; i = after[i][0] {
			operations[i].Step, jobOf[i] = len(job.Operations)+1, len(shop.Jobs)
			job.Operations = append(job.Operations, operations[i])
			if len(after[i]) != 1 || !continues(after[i][0]) {
				break
			}
		}
		shop.Jobs, firsts = append(shop.Jobs, job), append(firsts, first)
	}
	for j, first := range firsts {
		for _, i := range before[first] {
			shop.Jobs[j].Operations[0].After = append(shop.Jobs[j].Operations[0].After, jobOf[i])
		}
	}
	return shop
}

func readAssembly(n *numbers) *jobshop.Shop {
	operations, arcs, machines := make([]jobshop.Operation, n.next()), make([][2]int, n.next()), n.next()
	for i := range arcs {
		arcs[i] = [2]int{n.next(), n.next()}
	}
	for i := range operations {
		operations[i].Choices = n.choices(0)
	}
	return fromGraph(machines, operations, arcs)
}

func readFattahi(n *numbers) *jobshop.Shop {
	jobs := n.next()
	shop := jobshop.FromRoutes(n.next(), make([][]jobshop.Choice, jobs))
	n.next() // the mean number of choices
	count := 0
	for j := range shop.Jobs {
		for k := range n.next() {
			shop.Jobs[j].Operations = append(shop.Jobs[j].Operations, jobshop.Operation{Step: k + 1, Family: strconv.Itoa(count), Choices: n.choices(1)})
			count++
		}
	}
	n.setups(shop, count)
	return shop
}

func readSetupFlowShop(n *numbers) *jobshop.Shop {
	shop := n.flowShop(n.next(), n.next())
	for j, job := range shop.Jobs {
		for k := range job.Operations {
			job.Operations[k].Family = strconv.Itoa(j)
		}
	}
	n.setups(shop, len(shop.Jobs))
	return shop
}

func readTardinessFlowShop(n *numbers) *jobshop.Shop {
	dues, machines := make([]jobshop.Due, n.next()), n.next()
	for j := range dues {
		dues[j] = jobshop.Due{Time: n.next(), Weight: 1}
	}
	shop := n.flowShop(len(dues), machines)
	shop.Objective = jobshop.Tardiness
	for j := range dues {
		shop.Jobs[j].Due = &dues[j]
	}
	return shop
}

// printJob is what decides the set-ups of a printing operation.
type printJob struct{ Size, Color, Varnish int }

// readPrintingShop leaves out overlaps between operations and first set-ups, and lets set-ups pass in closed time.
func readPrintingShop(text, _ string) (*jobshop.Shop, error) {
	var file struct {
		Resources []struct {
			Availability []int
			Size         [2]int `json:"setup_size"`
			Color        int    `json:"setup_color"`
			Varnish      int    `json:"setup_varnish"`
		}
		Jobs []struct {
			Topology []struct {
				printJob
				ID, Release, Starting int
				Resources, Time       []int
				Successors            []int `json:"sucessors"` // so spelt in the files
			}
		}
	}
	if err := json.Unmarshal([]byte(text), &file); err != nil {
		return nil, err
	}
	var operations []jobshop.Operation
	var arcs [][2]int
	families := make([]map[string]printJob, len(file.Resources))
	for m := range families {
		families[m] = map[string]printJob{}
	}
	for _, job := range file.Jobs {
		for _, o := range job.Topology {
			operation := jobshop.Operation{Release: o.Release, Family: fmt.Sprint(o.printJob)}
			for c, machine := range o.Resources {
				operation.Choices = append(operation.Choices, jobshop.Choice{Machine: machine - 1, Duration: o.Time[c]})
				families[machine-1][operation.Family] = o.printJob
			}
			if o.Starting >= 0 {
				operation.Fixed = new(o.Starting)
			}
			for _, next := range o.Successors {
				arcs = append(arcs, [2]int{o.ID - 1, next - 1})
			}
			operations = append(operations, operation)
		}
	}
	shop := fromGraph(len(file.Resources), operations, arcs)
	for m, machine := range file.Resources {
		closed, from := []jobshop.Interval{}, 0
		for window := range slices.Chunk(machine.Availability, 2) {
			closed, from = append(closed, jobshop.Interval{From: from, Until: window[0]}), window[1]
		}
		shop.Calendars = append(shop.Calendars, jobshop.NewCalendar(closed...))
		names := slices.Sorted(maps.Keys(families[m]))
		for pair := range len(names) * len(names) {
			setup := jobshop.Setup{Machine: m, From: names[pair/len(names)], To: names[pair%len(names)]}
			a, b := families[m][setup.From], families[m][setup.To]
			for i, differs := range []bool{b.Size < a.Size, b.Size > a.Size, a.Color != b.Color, a.Varnish != b.Varnish} {
				if differs {
					setup.Duration += []int{machine.Size[0], machine.Size[1], machine.Color, machine.Varnish}[i]
				}
			}
			shop.Setups = append(shop.Setups, setup)
		}
	}
	return shop, nil
}
