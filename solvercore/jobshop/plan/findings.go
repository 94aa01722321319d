package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/espalier-ops/espalier/solvercore/input"
)

// findings gathers the faults in a plan's files, so that the planner can mend them all at once, and the notes.
type findings struct {
	faults []string
	more   int // faults past the limit
	notes  []string
}

func (f *findings) faultf(format string, args ...any) {
	const maxFaults = 100
	if len(f.faults) == maxFaults {
		f.more++
	} else if fault := fmt.Sprintf(format, args...); !slices.Contains(f.faults, fault) {
		f.faults = append(f.faults, fault)
	}
}

func (f *findings) notef(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(f.notes, note) {
		f.notes = append(f.notes, note)
	}
}

// err lists the faults, a line each.
func (f *findings) err() error {
	if len(f.faults) == 0 {
		return nil
	}
	text := strings.Join(f.faults, "\n")
	if f.more > 0 {
		text += fmt.Sprintf("\nand %d more faults", f.more)
	}
	return input.Errorf("%s", text)
}

// quoted lists the first few of some names.
func quoted(names []string) string {
	const shown = 8
	var parts []string
	for _, name := range names[:min(len(names), shown)] {
		parts = append(parts, fmt.Sprintf("%.80q", name))
	}
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(parts, ", "), len(names)-shown)
	}
	return strings.Join(parts, ", ")
}

// counted words a number of things.
func counted(count int, thing string) string {
	if count == 1 {
		return "1 " + thing
	}
	return fmt.Sprintf("%d %ss", count, thing)
}
