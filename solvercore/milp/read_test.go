package milp_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/text/encoding/unicode"

	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/milp"
)

var sameMeaning = cmp.Options{cmpopts.EquateEmpty(), cmpopts.IgnoreFields(milp.Model{}, "Name", "Declarations", "Notes")}

func terms(pairs ...float64) (terms []milp.Term) {
	for k := 0; k < len(pairs); k += 2 {
		terms = append(terms, milp.Term{Column: int(pairs[k]), Value: pairs[k+1]})
	}
	return terms
}

// sample is the model that sampleMPS and sampleLP describe.
func sample() *milp.Model {
	m := &milp.Model{Maximize: true, Offset: 10}
	m.AddContinuous("x", -milp.Inf, milp.Inf, 3)
	m.AddInteger("n", -2, milp.Inf, -0.9)
	m.AddBinary("b", 1500)
	m.AddColumn(milp.Column{Name: "s", Kind: milp.SemiContinuous, Lower: 2, Upper: 8, Cost: 1})
	m.AddColumn(milp.Column{Name: "k", Kind: milp.SemiInteger, Lower: 3, Upper: 9, Cost: -1})
	m.AddRow("cap", -milp.Inf, 4, terms(0, 1, 1, 2)...)
	m.AddRow("band", 2.5, 4.5, terms(0, 1, 3, -1)...)
	m.AddRow("tie", 0, 0, terms(1, 1, 4, -1)...)
	m.AddRow("when", 1, milp.Inf, terms(3, 1, 4, 1)...)
	m.Indicators = []milp.Indicator{{Row: 3, Column: 2, When: 0}}
	m.Sets = []milp.SOS{{Name: "pair", Type: 2, Members: terms(0, 1, 3, 2, 4, 3)}}
	return m
}

const sampleMPS = `* a comment
NAME sample
OBJSENSE
    MAX
ROWS
 N profit
 L cap
 N unused
 E band
 E tie
 G when
COLUMNS
 x profit 3 cap 1
 x band 1 unused 7
 M 'MARKER' 'INTORG'
 n profit -9/10 cap 2
 n tie 1 $ a remark
 b profit 1.5D3
 M 'MARKER' 'INTEND'
 s profit 1 band -1
 s when 1
 k profit -1 tie -1
 k when 1
RHS
 RHS profit -10 cap 4
RHS band 4.5 when 1
RANGES
 band -2
BOUNDS
 FR BND x
 LO BND n -2
 SC BND s 8
 LO BND s 2
 LO k 3
 SI BND k 9
SOS
 S2 SOS pair 1
    x 1
    pair s 2
    k:3
INDICATORS
 IF when b 0
ENDATA
`

const sampleLP = `\ a comment
Maximize
 profit: 2x - 9/10 n + 1.5e+3 b + s
   - k + 10 + x
Subject To
 cap: x + 2 * n + 1 =< 5 \ a remark
 band: 2.5 <= -s + x <= 4.5
 tie : n - k = 0 when: b = 0 -> s + k > 1
Bounds
 x Free
 -2 <= n <= +Inf
 8 >= s >= 2
 k >= 3
 k <= 9
Generals
 n k
Binaries
 b
Semi-Continuous
 s k
SOS
 pair: S2:: x:1 s:2
  k:3
End
`

func packed(t testing.TB, text string) string {
	t.Helper()
	var buffer bytes.Buffer
	w := gzip.NewWriter(&buffer)
	if _, err := io.WriteString(w, text); err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	return buffer.String()
}

func read(t *testing.T, text string) *milp.Model {
	t.Helper()
	model, err := milp.Read(iotest.OneByteReader(strings.NewReader(text)), "model")
	if err != nil {
		t.Fatal(err)
	}
	return model
}

func TestOrdinaryVariationsReadAlike(t *testing.T) {
	utf16 := func(text string) string {
		encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		return encoded
	}
	for format, text := range map[string]string{"MPS": sampleMPS, "LP": sampleLP} {
		for name, varied := range map[string]string{
			"clean":           text,
			"CRLF":            strings.ReplaceAll(text, "\n", "\r\n"),
			"CR":              strings.ReplaceAll(text, "\n", "\r"),
			"tabs":            strings.ReplaceAll(text, " ", "\t"),
			"empty lines":     "\n" + strings.ReplaceAll(text, "\n", " \n\n"),
			"no last newline": strings.TrimSpace(text),
			"lower case":      strings.ToLower(strings.Replace(text, "S2 SOS", "S2", 1)),
			"byte-order mark": "\ufeff" + text,
			"no-break spaces": strings.ReplaceAll(text, " ", "\u00a0"),
			"Latin-1 spaces":  strings.ReplaceAll(text, " ", "\xa0"),
			"wide indents":    strings.ReplaceAll(text, "\n ", "\n\u3000\u200b"),
			"minus signs":     strings.NewReplacer(" -", " −", "<=", "≤", ">=", "≥", " * ", " × ").Replace(text),
			"en dashes":       strings.ReplaceAll(text, " - ", " – "),
			"last words":      text + "\n" + text[:1] + " a comment\n\x1a",
			"UTF-16":          utf16(text),
			"gzip":            packed(t, text),
		} {
			t.Run(format+"/"+name, func(t *testing.T) {
				if diff := cmp.Diff(sample(), read(t, varied), sameMeaning); diff != "" {
					t.Error(diff)
				}
			})
		}
	}
}

func TestFixedMPSNamesMayHoldSpaces(t *testing.T) {
	got := read(t, `NAME          two words
ROWS
 N  the cost
 G  row 1
COLUMNS
    MARK 1    'MARKER'                 'INTORG'
    col 1     the cost           2.0   row 1              3.0
    MARK 2    'MARKER'                 'INTEND'
    2 b       row 1              1.0                                    00000009
RHS
              row 1              7.0
BOUNDS
 UP my set    col 1              5.0
ENDATA
`)
	want := &milp.Model{}
	want.AddInteger("col 1", 0, 5, 2)
	want.AddContinuous("2 b", 0, milp.Inf, 0)
	want.AddRow("row 1", 7, milp.Inf, terms(0, 3, 1, 1)...)
	if diff := cmp.Diff(want, got, sameMeaning); diff != "" || got.Name != "two words" {
		t.Error(got.Name, diff)
	}
}

func TestLPNamesMayLookLikeKeywordsOrNumbers(t *testing.T) {
	got := read(t, "min\n end + 2 bin + 3e + x[a-b,1]\nst\n end - bin >= 1\n 2-a: -1 <= e\nbounds\n bin <= 4\ngeneral\n end\n bin\nend\n")
	want := &milp.Model{}
	want.AddInteger("end", 0, milp.Inf, 1)
	want.AddInteger("bin", 0, 4, 2)
	want.AddContinuous("e", 0, milp.Inf, 3)
	want.AddContinuous("x[a-b,1]", 0, milp.Inf, 1)
	want.AddRow("", 1, milp.Inf, terms(0, 1, 1, -1)...)
	want.AddRow("2-a", -1, milp.Inf, terms(2, 1)...)
	if diff := cmp.Diff(want, got, sameMeaning); diff != "" {
		t.Error(diff)
	}
}

func TestLPBinariesStayBinaryWhateverTheOrderOfSections(t *testing.T) {
	for _, sections := range []string{"bin\n x\nbounds\n 1 <= x <= 5", "bounds\n 1 <= x <= 5\nbin\n x"} {
		if x := read(t, "max\n x\n"+sections+"\nend").Columns[0]; x.Lower != 1 || !x.Binary() {
			t.Errorf("%q: got %+v", sections, x)
		}
	}
}

func TestFaultsNameThePlaceAndTheCause(t *testing.T) {
	mps := func(old, changed string) string { return strings.Replace(sampleMPS, old, changed, 1) }
	lp := func(old, changed string) string { return strings.Replace(sampleLP, old, changed, 1) }
	damaged := []byte(packed(t, sampleMPS))
	damaged[len(damaged)-6]++
	for _, test := range []struct {
		text, want string
		foreign    bool
	}{
		{"", "model: not an MPS or LP file: it is empty", true},
		{"# shop\n2 2\n0 1 1 1\n", `model:1: not an MPS or LP file: it begins with "# shop"`, true},
		{"PK\x03\x04\x00\x00", "binary data", true},
		{"max: 3x + 2y;\n", "lp_solve", true},
		{string(damaged), "model: its gzip data is truncated or damaged", false},
		{mps("cap 1\n", "cap 1,5\n"), `model:13: "1,5" is not a number`, false},
		{mps("cap 1\n", "cap nan\n"), `model:13: "nan" is not a number`, false},
		{mps("9/10", "9/0"), `model:16: "-9/0" is not a number`, false},
		{mps("cap 1\n", "cap 1e30\n"), "model:13: \"1e30\" is too large", false},
		{mps("cap 1\n", "cup 1\n"), `model:13: the row "cup" is not in ROWS`, false},
		{mps("x band 1", "x cap 1"), `model:14: column "x" has two entries for row "cap"`, false},
		{mps(" k when", " x when"), `model:23: column "x" appears again`, false},
		{mps("E tie", "E cap"), `model:10: there are two rows named "cap"`, false},
		{mps("IF when b", "IF when y"), `model:42: the column "y" is not in COLUMNS`, false},
		{mps("FR BND x", "FR BND"), `model:30: the column "BND" is not in COLUMNS`, false},
		{mps("FR BND x", "UP BND y"), `model:30: the bound of column "y" has no value`, false},
		{mps("BND s 8", "BND s 0"), `model:32: the file is ambiguous: column "s" has an SC bound of 0`, false},
		{mps("BND k 9", "BND k 0"), `model:35: the file is ambiguous: column "k" has an SI bound of 0`, false},
		{mps("FR BND x", "XX BND x"), `model:30: the bound type "XX"`, false},
		{mps("FR BND x", "UP BND x -1"), "model:30: the file is ambiguous: column \"x\" has a negative upper bound", false},
		{mps(" LO BND s 2\n", ""), "model:32: the file is ambiguous: column \"s\" is semi-continuous and has no lower bound", false},
		{mps("RHS band", "OTHER band"), `model:26: the file is ambiguous: the section holds the vectors "RHS" and "OTHER"`, false},
		{mps("INDICATORS", "QUADOBJ"), "model:41: the model has quadratic terms", false},
		{sampleMPS + "NAME\nQMATRIX\n", `model:44: "NAME" stands after ENDATA`, false},
		{sampleMPS + "\n UP BND x 2\n", `model:45: "UP BND x 2" stands after ENDATA`, false},
		{sampleLP + " b: x <= 2", `model:25: "b: x <= 2" stands after End`, false},
		{sampleLP + sampleLP, `model:26: "Maximize" stands after End`, false},
		{mps("INDICATORS", "GENCONS"), `model:41: the section "GENCONS" is not supported`, false},
		{mps("IF when b", "IF when n"), `model: the indicator of row "when" is "n", which is not binary`, false},
		{lp("+ 10 + x", "+ [ x^2 ] / 2"), "model:4: the model has quadratic terms", false},
		{lp("2 * n", "x * n"), "model:6: the model has quadratic terms", false},
		{lp("=< 5", "<= s"), "model:6: the right-hand side must be one number", false},
		{lp("=< 5", "<= 5 + s"), "model:6: the right-hand side must be one number", false},
		{lp("x + 2 * n", "x n"), `model:6: expected +, -, <=, >= or =, but found "n"`, false},
		{lp("<= 4.5", ">= 4.5"), "model:7: the two signs of a range", false},
		{lp("x Free", "x <= -1"), "model:10: the file is ambiguous", false},
		{lp("Generals", "General Constraints"), `model:15: the section "General Constraints" is not supported`, false},
		{lp("Maximize", "Maximize multi-objectives"), "model:2: the model has several objectives", false},
		{lp("k:3", "k:2"), `model: special ordered set "pair" has the weight 2 twice`, false},
	} {
		_, err := milp.Read(strings.NewReader(test.text), "model")
		if !input.IsError(err) || !strings.Contains(err.Error(), test.want) || errors.Is(err, milp.ErrNotMILP) != test.foreign {
			t.Errorf("got %v, want %s (foreign: %v)", err, test.want, test.foreign)
		}
	}
}

func TestEveryTruncationIsRefused(t *testing.T) {
	for _, text := range []string{strings.TrimSpace(sampleMPS), strings.TrimSpace(sampleLP), packed(t, sampleMPS)} {
		for length := range len(text) {
			_, err := milp.Read(strings.NewReader(text[:length]), "model")
			if !input.IsError(err) || length > 25 && !strings.Contains(err.Error(), "truncated") {
				t.Errorf("cut to %q: got %v", text[:length], err)
			}
		}
	}
}

func TestGzipBombIsRefusedEarly(t *testing.T) {
	member := packed(t, strings.Repeat("*"+strings.Repeat(" ", 1022)+"\n", 1024))
	bomb := strings.NewReader(strings.Repeat(member, 4096)) // 4 GiB
	_, err := milp.Read(bomb, "model")
	if !input.IsError(err) || !strings.Contains(err.Error(), "unpacks to over") || int64(bomb.Len()) < bomb.Size()*9/10 {
		t.Errorf("got %v with %d of %d bytes unread", err, bomb.Len(), bomb.Size())
	}
}

func TestFailingSourceIsNotBadInput(t *testing.T) {
	reset := errors.New("connection reset")
	for _, text := range []string{"", sampleMPS[:100], packed(t, sampleLP)[:100]} {
		_, err := milp.Read(io.MultiReader(strings.NewReader(text), iotest.ErrReader(reset)), "model")
		if !errors.Is(err, reset) || input.IsError(err) {
			t.Errorf("got %v", err)
		}
	}
}

// FuzzRead covers all formats: any bytes give a fault in the input, or a model that survives being written.
func FuzzRead(f *testing.F) {
	f.Add(sampleMPS)
	f.Add(sampleLP)
	f.Add(namedNL)
	f.Add(nlFiles(f)[1])
	for _, form := range writersForms {
		f.Add(form.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		model, err := milp.Read(strings.NewReader(text), "model")
		if err != nil {
			if !input.IsError(err) {
				t.Fatal(err)
			}
			return
		}
		if again := rewritten(t, model); len(again.Columns) != len(model.Columns) {
			t.Fatalf("%d columns became %d", len(model.Columns), len(again.Columns))
		}
	})
}
