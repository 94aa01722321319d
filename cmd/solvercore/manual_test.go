package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/solvercore/milp/scip"
	"github.com/espalier-ops/espalier/solvercore/run"
)

const root = "../.."

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func files(patterns ...string) (names []string) {
	for _, pattern := range patterns {
		names = append(names, must(fs.Glob(os.DirFS(root), pattern))...)
	}
	return names
}

func pages() []string { return files("*.md", "docs/*.md", "docs/benchmarks/*.md") }

// find returns the first group of each match in a file of the repository.
func find(name, pattern string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllSubmatch(must(os.ReadFile(filepath.Join(root, name))), -1) {
		found = append(found, string(match[1]))
	}
	return found
}

func needSCIP(t *testing.T) {
	t.Helper()
	if _, err := (scip.Engine{}).Version(); err != nil {
		t.Skip(err)
	}
}

// withReadersFiles provides the files that the manual supposes its reader to have.
func (s *session) withReadersFiles() {
	s.run(wire.ExitDone, "generate", "setcover", "--size", "40x40", "--count", "12", "--out", "history")
	s.write("week-37.mps", string(must(os.ReadFile(must(filepath.Glob(filepath.Join(s.folder, "history", "*")))[0]))))
	s.write("plan.csv", find("docs/job-shops.md", "(?s)```csv\n(.*?)```")[0])
	for _, folder := range []string{"examples", "config"} {
		if err := os.Symlink(must(filepath.Abs(filepath.Join(root, folder))), filepath.Join(s.folder, folder)); err != nil {
			s.t.Fatal(err)
		}
	}
}

func (s *session) withNgspice() {
	ngspice := os.Getenv("ESPALIER_NGSPICE")
	if ngspice == "" {
		s.t.Skip("set ESPALIER_NGSPICE to the path of ngspice to run this page's commands")
	}
	s.env = append(s.env, "PATH="+filepath.Dir(ngspice)+string(filepath.ListSeparator)+os.Getenv("PATH"))
}

func TestTheManualsCommandsRun(t *testing.T) {
	needSCIP(t)
	for _, page := range pages() {
		commands := find(page, `(?m)^(?: {4})?(?:bin/)?solvercore ([a-z]+[^#\n]*)`)
		if len(commands) == 0 || page == "docs/nightly.md" { // python/tests runs that one
			continue
		}
		t.Run(page, func(t *testing.T) {
			t.Parallel()
			s := newSession(t)
			s.withReadersFiles()
			if strings.Contains(strings.Join(commands, " "), "examples/filter/") {
				s.withNgspice()
			}
			for _, command := range commands {
				args := strings.Fields(command)
				if args[0] == "train" {
					args = append(args, "--budget", "2s")
				}
				s.run(wire.ExitDone, args...)
			}
		})
	}
}

func TestTheManualsResourcesAndTheSamplesAreValid(t *testing.T) {
	var names []string
	for _, sample := range files("config/samples/*.yaml", "examples/*/*.yaml") {
		names = append(names, filepath.Join(root, sample))
	}
	s := newSession(t)
	for _, page := range pages() {
		if blocks := find(page, "(?s)```yaml\n(apiVersion: espalier.*?)```"); blocks != nil {
			s.write(filepath.Base(page), strings.Join(blocks, "---\n"))
			names = append(names, filepath.Join(s.folder, filepath.Base(page)))
		}
	}
	for _, name := range names {
		if _, err := run.ReadManifests([]string{name}); err != nil {
			t.Error(err)
		}
	}
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	notInAnchor := regexp.MustCompile(`[^\w -]`)
	for _, page := range pages() {
		for _, link := range find(page, `]\(([^):]+)\)`) {
			name, anchor, _ := strings.Cut(link, "#")
			target := page
			if name != "" {
				target = filepath.Join(filepath.Dir(page), name)
			}
			_, err := os.Stat(filepath.Join(root, target))
			if err != nil || anchor != "" && !slices.ContainsFunc(find(target, `(?m)^#+ (.*)`), func(heading string) bool {
				return anchor == strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(heading), ""), " ", "-")
			}) {
				t.Errorf("%s links to %s, which is not there", page, link)
			}
		}
	}
}

func TestVersionListsTheDriversCards(t *testing.T) {
	cards := fstest.MapFS{"0000:3b:00.0/information": {Data: []byte("Model: \t\t Tesla T4\nIRQ:   \t\t 10\n")}}
	if got, none := describeGPUs(cards), describeGPUs(fstest.MapFS{}); !strings.HasPrefix(got, "Tesla T4 (") || none != "none found" {
		t.Errorf("got %q and %q", got, none)
	}
}
