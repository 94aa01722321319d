// Package rules compiles a design space's rules, which users write in CEL.
//
// CEL keeps whole numbers and fractions apart, and would refuse 2 * height. Every numeric input here is a double, so a
// rule's whole numbers are rewritten as doubles, and % and int() as functions of doubles.
//
// A search does better if it knows how far a design is from a rule's boundary. So a comparison of two numbers has their
// difference as its excess, && the greater of its sides' and || the lesser, as in the robustness of Fainekos and Pappas
// (Theoretical Computer Science 410, 2009). Any other condition has 1 or -1.
package rules

import (
	"math"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/interpreter"

	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/space"
)

const (
	// allInputs names the map of all inputs, which reaches those whose names CEL cannot spell.
	allInputs = "inputs"
	// maxCost bounds the steps of a rule that has loops, as CEL counts them.
	maxCost = 100_000
	// roundingShare is the relative difference below which two numbers are equal, so that 0.1 + 0.2 <= 0.3 holds.
	roundingShare = 1e-12
)

// Compile returns a rule for each of the texts' conditions that && joins.
func Compile(within *space.Space, texts []string) ([]space.Rule, error) {
	if len(texts) == 0 {
		return nil, nil
	}
	c := compiler{space: within, readers: within.Readers()}
	var err error
	if c.env, err = environment(within); err != nil {
		return nil, input.Errorf("rules: %w", err)
	}
	var compiled []space.Rule
	for i, text := range texts {
		conditions, err := c.compile(text)
		if err != nil {
			return nil, input.Errorf("rules[%d]: %w", i, err)
		}
		for _, excess := range conditions {
			compiled = append(compiled, space.Rule{Text: text, Excess: excess})
		}
	}
	return compiled, nil
}

type compiler struct {
	space   *space.Space
	readers map[string]func(space.Design) any
	env     *cel.Env
}

type excess = func(space.Design) float64

func (c compiler) compile(text string) ([]excess, error) {
	parsed, issues := c.env.Parse(text)
	if issues.Err() != nil {
		return nil, issues.Err()
	}
	useDoubles(parsed.NativeRep().Expr())
	checked, issues := c.env.Check(parsed)
	if issues.Err() != nil {
		return nil, issues.Err()
	}
	if kind := checked.OutputType(); kind != cel.BoolType && kind != cel.DynType {
		return nil, input.Errorf("%q is a %s, not a condition such as width <= 2 * height", text, kind)
	}
	var conditions []excess
	for _, conjunct := range conjuncts(checked.NativeRep().Expr()) {
		condition, err := c.excessOf(checked.NativeRep(), conjunct)
		if err != nil {
			return nil, err
		}
		conditions = append(conditions, condition)
	}
	return conditions, nil
}

func conjuncts(e ast.Expr) []ast.Expr {
	if call := e.AsCall(); call.FunctionName() == operators.LogicalAnd {
		return append(conjuncts(call.Args()[0]), conjuncts(call.Args()[1])...)
	}
	return []ast.Expr{e}
}

// comparisons give an excess from the difference of the left and right sides.
var comparisons = map[string]func(difference float64) float64{
	operators.LessEquals:    func(d float64) float64 { return d },
	operators.GreaterEquals: func(d float64) float64 { return -d },
	operators.Less:          func(d float64) float64 { return strictly(d) },
	operators.Greater:       func(d float64) float64 { return strictly(-d) },
	operators.Equals:        math.Abs,
	operators.NotEquals:     func(d float64) float64 { return strictly(-math.Abs(d)) },
}

func strictly(excess float64) float64 {
	if excess == 0 {
		return math.SmallestNonzeroFloat64
	}
	return excess
}

func (c compiler) excessOf(whole *ast.AST, e ast.Expr) (excess, error) {
	call := e.AsCall()
	if join, found := map[string]func(a, b float64) float64{operators.LogicalAnd: math.Max, operators.LogicalOr: math.Min}[call.FunctionName()]; found {
		left, err := c.excessOf(whole, call.Args()[0])
		if err != nil {
			return nil, err
		}
		right, err := c.excessOf(whole, call.Args()[1])
		return func(design space.Design) float64 { return join(left(design), right(design)) }, err
	}
	holds, err := c.valueOf(whole, e)
	if err != nil {
		return nil, err
	}
	// A condition that cannot be worked out, as with an empty cell, does not hold.
	allOrNothing := func(design space.Design) float64 {
		if holds(design) == types.True {
			return -1
		}
		return 1
	}
	compare := comparisons[call.FunctionName()]
	if compare == nil {
		return allOrNothing, nil
	}
	left, err := c.valueOf(whole, call.Args()[0])
	if err != nil {
		return nil, err
	}
	right, err := c.valueOf(whole, call.Args()[1])
	return func(design space.Design) float64 {
		a, aIsNumber := left(design).(types.Double)
		b, bIsNumber := right(design).(types.Double)
		difference := float64(a - b)
		switch {
		case !aIsNumber || !bIsNumber || math.IsNaN(difference) || math.IsInf(difference, 0):
			return allOrNothing(design)
		case math.Abs(difference) <= roundingShare*math.Abs(float64(a)):
			return compare(0)
		}
		return compare(difference)
	}, err
}

// valueOf makes a program of one part of a checked rule.
func (c compiler) valueOf(whole *ast.AST, e ast.Expr) (func(space.Design) ref.Val, error) {
	var options []cel.ProgramOption
	ast.PreOrderVisit(e, ast.NewExprVisitor(func(part ast.Expr) {
		if part.Kind() == ast.ComprehensionKind {
			options = []cel.ProgramOption{cel.CostLimit(maxCost)}
		}
	}))
	program, err := c.env.PlanProgram(ast.NewCheckedAST(ast.NewAST(e, whole.SourceInfo()), whole.TypeMap(), whole.ReferenceMap()), options...)
	return func(design space.Design) ref.Val {
		value, _, _ := program.Eval(activation{&c, design}) // a fault is also the value
		return value
	}, err
}

// activation gives a program the inputs that it asks for.
type activation struct {
	*compiler
	design space.Design
}

func (a activation) ResolveName(name string) (any, bool) {
	if read, found := a.readers[name]; found {
		return read(a.design), true
	}
	if name == allInputs {
		return a.space.Inputs(a.design), true
	}
	return nil, false
}

func (activation) Parent() interpreter.Activation { return nil }
