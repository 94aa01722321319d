// Package branch is the contract between a branching rule and an engine that lets one choose.
package branch

// Rule chooses the column to branch on. Branch runs on the engine's own thread, one call at a time, and never after the
// solve has returned. A panic in it ends the solve with an error.
type Rule interface {
	Branch(Node) Decision
}

// Decision is a Rule's answer: one of the constants, or the result of [On].
type Decision int32

// The decisions that name no column.
const (
	UseDefault     Decision = 0  // the engine's own rules decide
	UsePseudocosts Decision = -1 // the fractional column with the best pseudocost score
	Stop           Decision = -2 // end the solve as Interrupted
)

// On branches on an unfixed integer column of the LP. If its value is whole, there are up to three children.
func On(column int32) Decision { return Decision(column + 1) }

// Node is a view of the node being branched, valid during one call of Branch.
//
// Everything is about the engine's current LP, which is presolved, minimises, and includes cuts. A column or row is named by
// its position in that LP. Columns keep their positions until [NodeInfo.Run] changes. Absent bounds are infinite.
//
// Nothing is copied until it is asked for, and each method copies in one call to C. The slices belong to the view and
// are overwritten by the next call of the same method, so that a decision allocates nothing.
type Node interface {
	// Info costs nothing.
	Info() NodeInfo
	// Candidates lists the integer columns with fractional values. There is at least one.
	Candidates() []int32
	// Unfixed lists all integer columns that are not fixed at this node.
	Unfixed() []int32
	// Fixed lists the columns, of any type, whose bounds are equal at this node.
	Fixed() []int32
	// ColumnsAt describes the given columns.
	ColumnsAt(columns []int32) []Column
	// Rows describes every row.
	Rows() []Row
	// Stamp is equal at two nodes exactly when their LPs have the same rows and columns. It is never zero, differs
	// between solves, and costs one pass over the rows.
	Stamp() uint64
	// Matrix returns the coefficients. They are copied again only when the stamp has changed.
	Matrix() *Matrix
	// Statistics gives the search's history for each of the given columns.
	Statistics(columns []int32) []Statistics
	// StrongBranch solves both children's LPs for each of the given unfixed integer columns, and leaves no trace in the
	// search. Each LP gets that many simplex iterations, or all that it needs for zero. If a limit of the solve or an LP
	// error cut it short, complete is false and there are no gains.
	StrongBranch(columns []int32, iterations int) (gains []Gain, complete bool)
}

// NodeInfo holds the figures of a node that belong to no one row or column.
type NodeInfo struct {
	Objective     float64 // of this node's LP
	Cutoff        float64 // nodes whose objective reaches it are pruned; infinite with no solution
	ObjectiveNorm float64 // Euclidean
	Nodes         int64   // processed so far
	LPs           int64   // solved so far
	Depth         int32   // 0 at the root
	Run           int32   // starts at 1, and rises when the engine restarts with a smaller problem
	Columns, Rows int32
}

// ColumnType is the type that presolving has left a column with.
type ColumnType uint8

// The column types, in the order of Gasse et al.'s one-hot feature.
const (
	Binary ColumnType = iota
	Integer
	ImpliedInteger
	Continuous
)

// Basis is a column's or a row's status in the simplex basis.
type Basis uint8

// The basis statuses, in the order of Gasse et al.'s one-hot feature.
const (
	AtLower Basis = iota
	Basic
	AtUpper
	AtZero
)

// Column is the state of an LP column at a node.
type Column struct {
	Objective    float64
	Lower, Upper float64 // at this node
	Value        float64 // in the LP solution
	ReducedCost  float64
	Incumbent    float64 // value in the best solution; 0 with none
	Average      float64 // weighted mean over the solutions found; 0 with none
	Age          int32   // LPs in a row in which it was zero
	Type         ColumnType
	Basis        Basis
}

// Row is the state of an LP row at a node. The row's constant is already taken off the sides and the activity.
type Row struct {
	Lower, Upper float64
	Activity     float64
	Dual         float64
	Age          int32 // LPs in a row in which it was slack
	Basis        Basis
}

// Matrix is the LP in compressed rows: row i is Index and Value from Start[i] up to Start[i+1], in no fixed order.
type Matrix struct {
	Stamp        uint64
	Start, Index []int32
	Value        []float64
	Norm         []float64 // each row's Euclidean norm
	ObjectiveDot []float64 // each row's scalar product with the objective
}

// Statistics is what the search knows about a column, all of it cheap to read. Pairs are for branching down and up.
type Statistics struct {
	Value                        float64 // in this node's LP solution
	Objective                    float64
	Lower, Upper                 float64 // at this node
	PseudocostDown, PseudocostUp float64 // bound gain per unit of change
	CountDown, CountUp           float64 // observations behind the pseudocosts
	InferencesDown, InferencesUp float64 // mean bound changes that followed a branching
	ConflictScore                float64
}

// Gain is the result of strong branching on one column.
type Gain struct {
	Down, Up float64 // rise of the LP objective, never negative; capped at the cutoff, so near 1e20 for a pruned child with no solution yet
	Score    float64 // the engine's branching score, by default the product of the gains
}
