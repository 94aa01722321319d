package solution

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/espalier-ops/espalier/solvercore/milp"
)

// WriteAMPL writes the reply to an .nl file (Gay, "Hooking Your Solver to AMPL", 1997). The caller shows its user the message.
// The header is the .nl file's first line, whose options the reply repeats.
func (s *Solution) WriteAMPL(w io.Writer, message, header string) error {
	out := bufio.NewWriter(w)
	for line := range strings.Lines(message) {
		if line = strings.TrimSpace(line); line != "" { // an empty line ends the message
			fmt.Fprintln(out, line)
		}
	}
	options := amplOptions(header)
	fmt.Fprintf(out, "\nOptions\n%d\n%s\n", len(options), strings.Join(options, "\n"))
	fmt.Fprintf(out, "%d\n%d\n%d\n%d\n", len(s.Rows.Name), len(s.Rows.Dual), len(s.Columns.Name), len(s.Columns.Value))
	for _, value := range slices.Concat(s.Rows.Dual, s.Columns.Value) {
		_, _ = out.Write(append(strconv.AppendFloat(out.AvailableBuffer(), value, 'g', -1, 64), '\n')) // Flush reports
	}
	fmt.Fprintf(out, "objno 0 %d\n", s.amplCode())
	return out.Flush()
}

// amplOptions takes 1, 1 and 0 from "g3 1 1 0".
func amplOptions(header string) []string {
	const minOptions = 3
	header, _, _ = strings.Cut(header, "#")
	fields := strings.Fields(strings.TrimLeft(header, "gb") + " 0")
	count, _ := strconv.Atoi(fields[0])
	if count < minOptions || count >= len(fields)-1 {
		return []string{"1", "1", "0"}
	}
	options := fields[1 : 1+count]
	if options[1] == "3" { // would announce a tolerance further down
		options[1] = "1"
	}
	return options
}

// amplCode is solve_result_num, whose hundreds mean solved, doubtful, infeasible, unbounded, stopped and failed.
func (s *Solution) amplCode() int {
	switch {
	case s.Result == milp.Optimal:
		return 0
	case s.Result == milp.GapLimit: // as with every MILP solver that AMPL drives
		return 1
	case s.Result == milp.Infeasible:
		return 200
	case s.Result == milp.Unbounded:
		return 300
	case s.Result == milp.InfeasibleOrUnbounded:
		return 450
	case s.Result == milp.NumericalFailure:
		return 550
	case s.Objective == nil:
		return 470
	}
	return 400
}
