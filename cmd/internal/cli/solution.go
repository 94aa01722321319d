package cli

import (
	"bytes"
	"path/filepath"
	"strings"

	"github.com/espalier-ops/espalier/solvercore/milp/solution"
	"github.com/espalier-ops/espalier/solvercore/run/solve"
)

func extension(name string) string { return strings.ToLower(filepath.Ext(name)) }

// AnswerFiles names the files of a result that --solution takes, for a MILP and for a shop.
func AnswerFiles(destination string) []string {
	switch extension(destination) {
	case ".json":
		return []string{solve.SolutionJSONFile, solve.ScheduleJSONFile}
	case ".csv":
		return []string{solve.SolutionJSONFile, solve.ScheduleFile}
	}
	return []string{solve.SolutionFile, solve.ScheduleFile}
}

// InFormatOf makes CSV of a MILP's solution if the destination asks for that. A result does not store it, as it is slow to write.
func InFormatOf(destination, name string, data []byte) ([]byte, error) {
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
