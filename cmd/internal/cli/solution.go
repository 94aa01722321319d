package cli

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/solvercore/jobshop/plan"
	"github.com/espalier-ops/espalier/solvercore/milp"
	"github.com/espalier-ops/espalier/solvercore/milp/solution"
	"github.com/espalier-ops/espalier/solvercore/run/solve"
	"github.com/espalier-ops/espalier/solvercore/table/workbook"
)

func extension(name string) string { return strings.ToLower(filepath.Ext(name)) }

// SolutionFile is where --solution points. It never holds an answer to anything but this solve.
type SolutionFile struct {
	file *Destination
	// isWarmStart keeps the file in place until the solve has read it, and keeps its contents afterwards.
	isWarmStart bool
	// previous is where the file that was there has gone, or "".
	previous string
}

// OpenSolutionFile checks the destination, and sets aside the file that is there. MoreModels add to the job's sources.
func OpenSolutionFile(name string, job *v1alpha1.SolveJob, moreModels ...string) (*SolutionFile, error) {
	// A plan may be improved in place, so the warm start is the one input that the file may be.
	warmStart := job.Spec.WarmStart
	sources := slices.DeleteFunc(job.Sources(), func(source *v1alpha1.Source) bool { return source == warmStart })
	file, err := OpenDestination(name, append(SourceURIs(sources), moreModels...)...)
	if err != nil {
		return nil, err
	}
	s := &SolutionFile{file: file, isWarmStart: warmStart != nil && sameFile(name, warmStart.URI)}
	if !s.isWarmStart {
		s.previous = file.setAside()
	}
	return s, nil
}

// Deliver writes the one of a result's files that the destination asks for, if it is among them.
func (s *SolutionFile) Deliver(files map[string][]byte) {
	for _, name := range AnswerFiles(s.file.name) {
		if data, found := files[name]; found {
			s.put(InFormatOf(s.file.name, name, data))
			return
		}
	}
}

func (s *SolutionFile) put(data []byte, err error) {
	if err != nil {
		s.file.err = err
		return
	}
	if s.isWarmStart && s.file.latest == nil {
		s.previous = s.file.setAside()
	}
	s.file.Write(data)
}

// Close says in the file why there is no solution, unless a MILP's own file has. The previous file goes once it is superseded.
func (s *SolutionFile) Close(notes io.Writer, report v1alpha1.SolveReport) error {
	isStale := s.file.mode != 0 && s.previous == "" && !s.isWarmStart
	if s.file.latest == nil && s.file.err == nil && (report.Result != "" || isStale) {
		s.put(noSolution(s.file.name, milp.Status(report.Result)))
	}
	err := s.file.Close()
	if s.previous != "" && err == nil && report.Objective != nil && s.file.latest != nil && !s.isWarmStart {
		return os.Remove(s.previous)
	}
	if s.previous != "" {
		fmt.Fprintf(notes, "note: what was in %s is now in %s\n", s.file.name, s.previous)
	}
	return err
}

// noSolution is what a MILP's file would say, whatever the model is.
func noSolution(destination string, status milp.Status) ([]byte, error) {
	var text bytes.Buffer
	var err error
	if extension(destination) == ".xlsx" {
		err = workbook.Write(&text, []workbook.Sheet{{Name: "No schedule", Columns: []string{"result"}, Rows: [][]any{{string(status)}}}})
		return text.Bytes(), err
	}
	if result := (milp.Result{Outcome: milp.Outcome{Status: status}}); extension(destination) == ".json" {
		result.Objective, result.Bound = math.Inf(1), math.Inf(-1)
		err = solution.New(&milp.Model{}, result).WriteJSON(&text)
	} else {
		err = new(milp.Model).WriteResult(&text, result)
	}
	return text.Bytes(), err
}

// AnswerFiles names the files of a result that --solution takes, for a MILP and for a shop.
func AnswerFiles(destination string) []string {
	switch extension(destination) {
	case ".json":
		return []string{solve.SolutionJSONFile, solve.ScheduleJSONFile}
	case ".xlsx":
		return []string{solve.SolutionFile, solve.WorkbookFile, solve.ScheduleJSONFile}
	case ".csv":
		return []string{solve.SolutionJSONFile, solve.ScheduleFile}
	}
	return []string{solve.SolutionFile, solve.ScheduleFile}
}

// InFormatOf makes CSV of a MILP's solution, or a workbook of a schedule, if the destination asks for that. A result does
// not always store those, as they are slow to write.
func InFormatOf(destination, name string, data []byte) ([]byte, error) {
	if name == solve.ScheduleJSONFile && extension(destination) == ".xlsx" {
		timetable, err := plan.DecodeTimetable(name, data)
		if err != nil {
			return nil, err
		}
		return timetable.Workbook()
	}
	if name != solve.SolutionJSONFile || extension(destination) != ".csv" {
		return data, nil
	}
	decoded, err := solution.Decode(bytes.NewReader(data), name)
	if err != nil {
		return nil, err
	}
	var table bytes.Buffer
	err = decoded.WriteCSV(&table)
	return table.Bytes(), err
}
