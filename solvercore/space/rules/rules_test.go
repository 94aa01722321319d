package rules

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/space"
)

func testSpace(t testing.TB) *space.Space {
	t.Helper()
	table, err := space.ReadTable("motor", "motors.csv", strings.NewReader("motor.mass,maker,rated power,spare,type\n2.5,Acme,40,,DC\n4,Bolt,90,1,AC\n"))
	if err != nil {
		t.Fatal(err)
	}
	s, err := space.New(space.Catalog{Tables: []*space.Table{table}},
		[]space.Variable{{Name: "width", Max: 10}, {Name: "height", Max: 10}, {Name: "teeth", Max: 40, Integer: true}})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestExcess(t *testing.T) {
	s := testSpace(t)
	design := space.Design{Values: []float64{7, 3, 18}}
	for text, want := range map[string]float64{
		"width <= 2.0 * height":                        1,
		"width <= 2 * height":                          1,
		"width / 2 >= height":                          -0.5,
		"width < 7":                                    math.SmallestNonzeroFloat64,
		"0.1 + 0.2 <= 0.3":                             0,
		"teeth % 4 == 0":                               2,
		"int(width / 2) % 3 == 0":                      0,
		"teeth != 20":                                  -2,
		"motor.mass * 2 <= width":                      -2,
		"inputs['rated power'] >= 50":                  10,
		"inputs['type'] == 'DC'":                       -1,
		"maker == 'Bolt' || width <= 6.75":             0.25,
		"width > 9 || (height > 1 && teeth > 17.5)":    -0.5,
		"maker in ['Acme', 'Corvo']":                   -1,
		"teeth in [17, 19]":                            1,
		"!(width > height)":                            1,
		"spare > 0":                                    1,
		"spare == null":                                -1,
		"sqrt(pow(height, 2) + 16) <= max(width, 1)":   -2,
		"[width, height].exists_one(x, x > 5)":         -1,
		"[width, height][1] <= size(maker)":            -1,
		"maker.size() + 1 <= height":                   2,
		"maker == 'Acme' ? width <= 5 : height <= 100": 1,
	} {
		compiled, err := Compile(s, []string{text})
		if err != nil || len(compiled) != 1 {
			t.Errorf("%s gave %d rules: %v", text, len(compiled), err)
		} else if got := compiled[0].Excess(design); got != want {
			t.Errorf("%s has an excess of %v, want %v", text, got, want)
		}
	}
}

func TestBadRulesAreRefusedByPlace(t *testing.T) {
	for text, want := range map[string]string{
		"widht <= 2":    "widht",
		"width <= ":     "Syntax error",
		"width + 1":     "not a condition",
		"maker <= 2":    "no matching overload",
		"width = 2":     "Syntax error",
		"1 < width < 3": "no matching overload",
	} {
		_, err := Compile(testSpace(t), []string{"true", text})
		if !input.IsError(err) || !strings.Contains(err.Error(), "rules[1]") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %q", text, err, want)
		}
	}
}

func TestALegalDesignIsFoundInAMillionthOfTheSpace(t *testing.T) {
	s := testSpace(t)
	var err error
	if s.Rules, err = Compile(s, []string{"abs(width - 3) < 0.01 && abs(height - width * 2) < 0.01", "teeth * motor.mass == 68"}); err != nil {
		t.Fatal(err)
	}
	rng, found := rand.New(rand.NewPCG(1, 1)), 0
	for range 10 {
		design, ok := s.RandomLegal(rng)
		if !ok {
			continue
		}
		found++
		if v := design.Values; math.Abs(v[0]-3) >= 0.01 || math.Abs(v[1]-2*v[0]) >= 0.01 || v[2] != 17 || design.Row.Part(0) != 1 {
			t.Errorf("%v is not legal", design)
		}
	}
	if found < 5 {
		t.Errorf("%d of 10 draws found one", found)
	}
}

func FuzzCompile(f *testing.F) {
	f.Add("width <= 2 * height && (teeth % 2 == 0 || maker in ['Acme'])")
	f.Add("[1, 2].all(x, size(maker) > x) ? inputs['spare'] < int(width) : false")
	s := testSpace(f)
	f.Fuzz(func(t *testing.T, text string) {
		compiled, err := Compile(s, []string{text})
		if err != nil && !input.IsError(err) {
			t.Fatal(err)
		}
		for _, rule := range compiled {
			if excess := rule.Excess(space.Design{Values: []float64{7, 0, 18}}); math.IsNaN(excess) || math.IsInf(excess, 0) {
				t.Errorf("the excess is %v", excess)
			}
		}
	})
}
