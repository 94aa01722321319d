package rules

import (
	"math"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"

	"github.com/espalier-ops/espalier/solvercore/space"
)

var (
	unary = map[string]func(float64) float64{
		"abs": math.Abs, "sqrt": math.Sqrt, "exp": math.Exp, "log": math.Log, "log10": math.Log10,
		"sin": math.Sin, "cos": math.Cos, "tan": math.Tan, "floor": math.Floor, "ceil": math.Ceil, "round": math.Round, "trunc": math.Trunc,
	}
	binary = map[string]func(a, b float64) float64{"pow": math.Pow, "mod": math.Mod, "min": math.Min, "max": math.Max}
	// standIns replace the functions that CEL defines only for whole numbers.
	standIns = map[string]string{operators.Modulo: "mod", "int": "trunc"}
)

func environment(within *space.Space) (*cel.Env, error) {
	kinds := map[string]*cel.Type{allInputs: cel.MapType(cel.StringType, cel.DynType)}
	for _, variable := range within.Variables {
		kinds[variable.Name] = cel.DoubleType
	}
	for _, table := range within.Catalog.Tables {
		for _, column := range table.Columns {
			kinds[column.Name] = cel.StringType
			if column.Numbers != nil {
				kinds[column.Name] = cel.NullableType(cel.DoubleType)
			}
		}
	}
	// These are CEL's names for its types. An input of such a name is reached through the map.
	for _, name := range []string{"type", "int", "uint", "double", "bool", "string", "bytes", "list", "map", "null_type"} {
		delete(kinds, name)
	}
	options := []cel.EnvOption{cel.CrossTypeNumericComparisons(true)}
	for name, kind := range kinds {
		options = append(options, cel.Variable(name, kind))
	}
	for name, f := range unary {
		binding := cel.UnaryBinding(func(x ref.Val) ref.Val { return types.Double(f(float64(x.(types.Double)))) })
		options = append(options, cel.Function(name, cel.Overload(name+"_double", []*cel.Type{cel.DoubleType}, cel.DoubleType, binding)))
	}
	for name, f := range binary {
		binding := cel.BinaryBinding(func(a, b ref.Val) ref.Val {
			return types.Double(f(float64(a.(types.Double)), float64(b.(types.Double))))
		})
		options = append(options, cel.Function(name, cel.Overload(name+"_doubles", []*cel.Type{cel.DoubleType, cel.DoubleType}, cel.DoubleType, binding)))
	}
	return cel.NewEnv(options...)
}

// useDoubles rewrites a parsed rule in place. Only the index of a list stays whole.
func useDoubles(rule ast.Expr) {
	factory := ast.NewExprFactory()
	whole := map[int64]bool{}
	keepWhole := ast.NewExprVisitor(func(e ast.Expr) { whole[e.ID()] = true })
	ast.PreOrderVisit(rule, ast.NewExprVisitor(func(e ast.Expr) {
		call := e.AsCall()
		number, isInt := e.AsLiteral().(types.Int)
		switch {
		case whole[e.ID()]:
		case isInt:
			e.SetKindCase(factory.NewLiteral(e.ID(), types.Double(number)))
		case call.FunctionName() == operators.Index:
			ast.PreOrderVisit(call.Args()[1], keepWhole)
		case standIns[call.FunctionName()] != "" && !call.IsMemberFunction():
			e.SetKindCase(factory.NewCall(e.ID(), standIns[call.FunctionName()], call.Args()...))
		case call.FunctionName() == "size":
			size := factory.NewCall(-e.ID(), "size", call.Args()...)
			if call.IsMemberFunction() {
				size = factory.NewMemberCall(-e.ID(), "size", call.Target())
			}
			whole[size.ID()] = true
			e.SetKindCase(factory.NewCall(e.ID(), "double", size))
		}
	}))
}
