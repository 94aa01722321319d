package milp_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/milp"
)

// nlFiles returns one model as AMPL's own writer (nlwpy) wrote it, in text and in binary.
func nlFiles(t testing.TB) (files []string) {
	t.Helper()
	for _, name := range []string{"text.nl", "binary.nl"} {
		data, err := os.ReadFile(filepath.Join("testdata", name))
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, string(data))
	}
	return files
}

func TestNLReadsAlikeAsTextAndBinary(t *testing.T) {
	const want = "max 7; 1.5  C[-,3]; -1  C[-2,+]; 4  I[0,1]; 1  I[0,9];  [0 3][1 2] [-,7.5];  [2 3][1 1] [2,4];  [1 2][1 1] [1,1];  [0][1] [0.5,+]"
	files := nlFiles(t)
	for _, text := range append(files, packed(t, files[1]), strings.ReplaceAll(files[0], "\n", "\r\n")) {
		if got := spell(read(t, text)); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

// namedNL has Pyomo's names and sets, JuMP's count of nonlinear objectives, and AMPL's several objectives.
const namedNL = `g3 1 1 0	# problem
 3 1 2 0 0
 0 1
 0 0
 0 0 0
 0 0 0 1
 0 0 0 0 0
 1 2
 0 0
 0 0 0 0 0
S0 3 sosno
0 -1
1 -1
2 4
S4 2 ref
0 2.5
1 1
C0	#cap['New York']
n2
O0 0
n0
O1 1
n9
r
1 11	#cap['New York']
b
0 0 4	#x[a b]
3	#y
4 2	#z
J0 1
1 3
G0 1
0 1
G1 1
2 5
`

func TestNLCarriesNamesSetsAndConstants(t *testing.T) {
	const want = "min 0; 1 x[a b] C[0,4]; 0 y C[-,+]; 0 z C[2,2]; cap['New York'] [1][3] [-,9];  S2[{0 2.5} {1 1}];  S1[{2 0}]"
	model := read(t, namedNL)
	if got := spell(model); got != want || len(model.Notes) != 1 {
		t.Errorf("got  %s, %q\nwant %s", got, model.Notes, want)
	}
}

func TestNLFaults(t *testing.T) {
	for _, test := range []struct{ old, changed, want string }{
		{"n2\n", "o2\nv0\nv1\n", "model:19: the model has a nonlinear expression"},
		{" 0 0 0\n 0 0 0 1", " 2 0 0\n 0 0 0 1", "model:5: the model has a nonlinear expression"},
		{"1 11", "5 1 2", "model:25: complementarity"},
		{"1 3\n", "3 3\n", "model:31: there is no column 3"},
		{"1 3\n", "1 x\n", `model:31: "x" is not a number`},
		{"G1 1\n2 5", "J0 1\n2 5", "row 0 has two J segments"},
		{" 3 1 2", " 1000000000 1000000000 2", "model:26: 'b' is not a kind of bound"},
		{" 3 1 2", " 3000000000 1 2", "model:2: the model passes the limit"},
	} {
		_, err := milp.Read(strings.NewReader(strings.Replace(namedNL, test.old, test.changed, 1)), "model")
		if !input.IsError(err) || !strings.Contains(err.Error(), test.want) {
			t.Errorf("got %v, want %s", err, test.want)
		}
	}
}

func TestEveryTruncationOfNLIsRefused(t *testing.T) {
	for _, text := range nlFiles(t) {
		for length := range len(text) {
			if _, err := milp.Read(strings.NewReader(text[:length]), "model"); !input.IsError(err) {
				t.Fatalf("cut to %q: got %v", text[:length], err)
			}
		}
	}
}
