package table_test

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/table"
)

type part struct {
	Name       string
	Bore, Mass float64
}

func readParts(text string) ([]part, error) {
	parsed, err := table.Read("parts.csv", strings.NewReader(text))
	if err != nil {
		return nil, err
	}
	var parts []part
	for _, row := range parsed.Rows {
		bore, boreErr := parsed.Number(row, parsed.Column("bore"))
		mass, massErr := parsed.Number(row, parsed.Column("mass"))
		if err := errors.Join(boreErr, massErr); err != nil {
			return nil, err
		}
		parts = append(parts, part{row.Cells[parsed.Column("name")], bore, mass})
	}
	return parts, nil
}

func TestEverydayFilesReadLikeTheCleanOne(t *testing.T) {
	const clean = "name,bore,mass\nSäge,25,1.5\nB,1200,0.125\n"
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(clean, ",", "\t"))
	if err != nil {
		t.Fatal(err)
	}
	want := []part{{"Säge", 25, 1.5}, {"B", 1200, 0.125}}
	for name, text := range map[string]string{
		"clean":          clean,
		"Windows":        "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"Macintosh":      strings.ReplaceAll(clean, "\n", "\r"),
		"UTF-16 tabs":    wide,
		"decimal commas": "name;bore;mass\nSäge;25;1,5\nB;1200;0,125",
		"grouped":        "name;bore;mass\nSäge;25;1,5\nB;1.200,0;0,125",
		"spaced":         "name;bore;mass\nSäge;25;1,5\nB;1 200;0,125",
		"narrow spaces":  "name;bore;mass\nSäge;25;1,5\nB;1\u202f200,00;0,125",
		"Swiss":          "name;bore;mass\nSäge;25;CHF 1.5\nB;1'200;CHF 0.125",
		"dollars":        "name,bore,mass\nSäge,$25,$1.5\nB,\"$1,200.00\",$.125",
		"euros":          "name;bore;mass\nSäge;25 €;1,5\u00a0€\nB;1 200 €;0,125€",
		"title":          "Parts, 2026\n\n" + clean,
		"padded title":   "Parts,,\nAs of,May,\n,,\n" + clean + ",,\n",
		"tabs in a cell": "name,bore,mass,error\nSäge,25,1.5,\"x" + strings.Repeat("\n\tat y", 9) + "\"\nB,1200,0.125,\n",
		"case and space": "Name, BORE, Mass,\n\n\"Säge\", 25 , 1.5,\nB, 1.2e3, .125,\n",
	} {
		t.Run(name, func(t *testing.T) {
			got, err := readParts(text)
			if diff := cmp.Diff(want, got); err != nil || diff != "" {
				t.Errorf("error %v, difference %s", err, diff)
			}
		})
	}
}

func TestFaultsAreNamed(t *testing.T) {
	for want, text := range map[string]string{
		"the table is empty":                           "\n,,\n",
		`two columns are named "bore"`:                 "name,bore,bore\nA,1,2\n",
		"line 1 holds numbers":                         "1,2,3\n4,5,6\n",
		"line 3 has 4 cells":                           "name,bore,mass\nA,1,2\nB,1,2,5\nC,1,2\n",
		`line 2, column "bore": "1,200" may be a frac`: "name\tbore\tmass\nA\t1,200\t1.5\n",
		`line 2, column "bore": "1.200" may be a frac`: "name;bore;mass\nA;1.200;1,5\n",
		`line 2, column "mass": "NaN" is not a number`: "name,bore,mass\nA,1,NaN\n",
		`line 3, column "bore": "1.000" may be a frac`: "name;bore;mass\nA;250;1\nB;1.000;2\n",
		"line 3 looks like a total":                    "name,bore,mass\nA,1,2\nTotal,,2\n",
		"line 2 has 4 cells":                           "name,bore,mass,\nA,1,2,old\nB,1,2,new\n",
		"line 2 is not UTF-8":                          "name,bore,mass\nS\xe4ge,1,2\n",
		"line 3: extraneous or missing \"":             "name,bore,mass\nA,1,2\n\"B,1,2\nC,1,2\n",
		"longer than the limit":                        "name,bore,mass\nA,1,2\n\"" + strings.Repeat("x", 2*table.MaxRowBytes),
	} {
		if _, err := readParts(text); !input.IsError(err) || !strings.Contains(err.Error(), want) || !strings.HasPrefix(err.Error(), "parts.csv: ") {
			t.Errorf("got %v, want bad input that says %q", err, want)
		}
	}
}

func TestNumericColumns(t *testing.T) {
	parsed, err := table.Read("parts.csv", strings.NewReader("loss,code,size,price\n-$3.98,12 34,M8,$1\n$−2,5 700,10,\n,1,12,2 €\n"))
	if err != nil {
		t.Fatal(err)
	}
	for column, want := range []bool{true, false, false} {
		if got, err := parsed.Numeric(column); got != want || err != nil {
			t.Errorf("%s: %v, %v", parsed.Columns[column], got, err)
		}
	}
	for i, want := range []float64{-3.98, -2} {
		if got, err := parsed.Number(parsed.Rows[i], 0); got != want {
			t.Errorf("got %v, %v, want %v", got, err, want)
		}
	}
	if _, err := parsed.Numeric(3); !input.IsError(err) || !strings.Contains(err.Error(), "line 4") || !strings.Contains(err.Error(), "one currency") {
		t.Errorf("two currencies gave %v", err)
	}
}

func TestWrittenTextIsNoFormulaAndReadsBack(t *testing.T) {
	cells := []string{"=1+1", "'=x", "-2.5", "@a", "-a;b", "it's"}
	var out bytes.Buffer
	writer := table.NewWriter(&out)
	if err := errors.Join(writer.Write("a", "b", "c", "d", "e", "f"), writer.Write(cells...), writer.Flush()); err != nil {
		t.Fatal(err)
	}
	if want := "a,b,c,d,e,f\n'=1+1,''=x,-2.5,'@a,'-a;b,it's\n"; out.String() != want {
		t.Errorf("wrote %q, want %q", out.String(), want)
	}
	parsed, err := table.Read("out.csv", &out)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(cells, parsed.Rows[0].Cells); diff != "" {
		t.Error(diff)
	}
}

func FuzzRead(f *testing.F) {
	f.Add("Title\nname;bore\n\"A\";1,5\n")
	f.Fuzz(func(t *testing.T, text string) {
		parsed, err := table.Read("fuzz.csv", strings.NewReader(text))
		if err != nil {
			if !input.IsError(err) {
				t.Fatalf("not marked as bad input: %v", err)
			}
			return
		}
		for _, row := range parsed.Rows {
			if len(row.Cells) != len(parsed.Columns) {
				t.Fatalf("line %d has %d cells for %d columns", row.Line, len(row.Cells), len(parsed.Columns))
			}
		}
	})
}

func TestLetterCaseCountsOnlyWhereItTellsColumnsApart(t *testing.T) {
	header := table.Header{Columns: []string{"d", "D", "Mass", "ab", "AB"}}
	for name, want := range map[string]int{"d": 0, "D": 1, "mass": 2, "Ab": -1, "absent": -1} {
		if got := header.Column(name); got != want {
			t.Errorf("%s is at %d, want %d", name, got, want)
		}
	}
}
