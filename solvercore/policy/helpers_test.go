package policy

import (
	"context"
	"io/fs"
	"strings"
	"sync"
	"testing"

	"github.com/espalier-ops/espalier/solvercore/generate"
	"github.com/espalier-ops/espalier/solvercore/jobshop"
	"github.com/espalier-ops/espalier/solvercore/milp/branch"
	"github.com/espalier-ops/espalier/solvercore/milp/driver"
	"github.com/espalier-ops/espalier/solvercore/milp/scip"
)

func needSCIP(t *testing.T) {
	t.Helper()
	if _, err := (scip.Engine{}).Version(); err != nil {
		t.Skip(err)
	}
}

// quickSettings make small models branch at once.
func quickSettings() driver.Params {
	return driver.Params{scip.SeparatingEmphasis: "off", scip.HeuristicsEmphasis: "off"}
}

func family(name, size string, count int) Instances {
	return Instances{Count: count, Source: name, Load: func(i int) (Instance, error) {
		instance, err := generate.New(name, size, 1, i)
		if err != nil || instance.Shop == nil {
			return Instance{Name: instance.Name, Model: instance.Model}, err
		}
		manne, err := jobshop.NewManne(instance.Shop)
		if err != nil {
			return Instance{}, err
		}
		start, err := manne.Start(nil)
		return Instance{Name: instance.Name, Model: manne.Model, Start: start}, err
	}}
}

func load(t *testing.T, instances Instances, i int) Instance {
	t.Helper()
	instance, err := instances.Load(i)
	if err != nil {
		t.Fatal(err)
	}
	return instance
}

// memory holds checkpoints, and calls written after each write.
type memory struct {
	mu      sync.Mutex
	files   map[string][]byte
	written func(name string)
}

func (m *memory) Read(_ context.Context, name string) ([]byte, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if data, ok := m.files[name]; ok {
		return data, nil
	}
	return nil, fs.ErrNotExist
}

func (m *memory) Write(_ context.Context, name string, data []byte) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.files[name] = data
	if m.written != nil {
		m.written(name)
	}
	return nil
}

func (m *memory) List(_ context.Context, prefix string) (names []string, _ error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for name := range m.files {
		if strings.HasPrefix(name, prefix) {
			names = append(names, name)
		}
	}
	return names, nil
}

type ruleFunc func(branch.Node) branch.Decision

func (f ruleFunc) Branch(node branch.Node) branch.Decision { return f(node) }

// rule gives every thread the same branching rule.
func rule(f ruleFunc) func() branch.Rule {
	return func() branch.Rule { return f }
}
