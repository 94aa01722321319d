package evaluate

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/espalier-ops/espalier/solvercore/input"
)

// maxFiles bounds what is copied for each worker.
const maxFiles = 20_000

// Program is a user's evaluator.
type Program struct {
	Command []string
	// Home is the folder that the command's relative paths start from. Empty is the working folder.
	Home string
	// Scratch is where the workers' folders go. Empty is the system's temporary folder.
	Scratch string
	// Files maps names in a worker's folder to the files or folders to copy there.
	Files map[string]string
	// Env holds NAME=value settings, which are added to what the program inherits.
	Env []string
	// TimeLimit is for one evaluation. Zero is none.
	TimeLimit time.Duration
	// MetricsSuffice lets an answer do without an objective.
	MetricsSuffice bool
	// Generated names the files that an evaluation makes. One that lies in Home from a run by hand is not copied.
	Generated []string
}

// installation is a private copy of a program's files, so that a later edit cannot reach this run.
type installation struct {
	program Program
	layout  *layout
	digest  string
	// root holds the copy, and the folders in which the program runs.
	root string
}

func install(program Program) (*installation, error) {
	layout, err := program.resolve()
	if err != nil {
		return nil, err
	}
	root, err := os.MkdirTemp(program.Scratch, "espalier-evaluator-")
	if err != nil {
		return nil, err
	}
	in := &installation{program: program, layout: layout, root: root}
	originals := filepath.Join(root, "files")
	if err = layout.copyTo(originals); err == nil {
		for name := range layout.copied {
			layout.copied[name] = filepath.Join(originals, name)
		}
		in.digest, err = layout.digest()
	}
	if err != nil {
		os.RemoveAll(root)
		return nil, err
	}
	return in, nil
}

// Digest is the SHA-256 of the program's files: those listed, those that its command names, and the programs that they run.
func (in *installation) Digest() string { return in.digest }

// layout is a program with its paths resolved.
type layout struct {
	command []string
	// copied maps a name in a worker's folder to its source.
	copied map[string]string
	// inPlace lists the files that the command uses where they are.
	inPlace []string
	// named lists the sources of the files that the command names, and programs the executables among inPlace.
	named    []string
	programs map[string]os.FileInfo
	// misspells says that a script seems to use a key that is near one of an answer's. The first release ignored such
	// a key, so this changes the digest, and what that release stored is not reused.
	misspells bool
}

// shellWord finds the paths within an argument such as --mesh=wing.msh or "python3 sim.py >log".
// A match that starts with > is somewhere to write.
var shellWord = regexp.MustCompile(`(>\s*)?[^\s=;|&<>()'"]+`)

func (p Program) resolve() (*layout, error) {
	if len(p.Command) == 0 || p.Command[0] == "" {
		return nil, input.Errorf("the evaluator's command is empty")
	}
	home, err := filepath.Abs(p.Home)
	if err != nil {
		return nil, err
	}
	l := &layout{command: slices.Clone(p.Command), copied: map[string]string{}}
	for i, argument := range p.Command {
		// A linked program, such as a virtual environment's python, works only where it is.
		path := filepath.Join(home, argument)
		if !filepath.IsAbs(argument) && isFile(path) && (!filepath.IsLocal(argument) || i == 0 && isLink(path)) {
			l.command[i], argument = path, path
		}
		for _, word := range append(shellWord.FindAllString(argument, -1), argument) {
			l.addNamed(home, word)
		}
	}
	for _, name := range p.Generated {
		delete(l.copied, filepath.Clean(name))
	}
	for name, source := range p.Files {
		if !filepath.IsLocal(name) {
			return nil, input.Errorf("evaluator file %q: the name must stay inside the worker's folder", name)
		}
		if err := l.addTree(name, source); err != nil {
			return nil, err
		}
	}
	if err := l.findExecutable(p.Generated); err != nil {
		return nil, err
	}
	l.named = slices.Concat(l.inPlace, scriptsAmong(l.copied, p.Command))
	l.findTools(p.searchPath())
	l.programs = map[string]os.FileInfo{}
	for _, path := range l.inPlace {
		if info := executableInfo(path); info != nil {
			l.programs[path] = info
		}
	}
	return l, nil
}

// scriptsAmong lists the sources of the files that the command mentions, or that are named as scripts are.
func scriptsAmong(copied map[string]string, command []string) (sources []string) {
	line := strings.Join(command, " ")
	for name, source := range copied {
		if strings.Contains(line, name) || scriptName.MatchString(name) {
			sources = append(sources, source)
		}
	}
	return sources
}

func (p Program) searchPath() string {
	for _, setting := range p.Env {
		if path, found := strings.CutPrefix(setting, "PATH="); found {
			return path
		}
	}
	return os.Getenv("PATH")
}

func (l *layout) addNamed(home, word string) {
	switch {
	case strings.HasPrefix(word, ">"):
	case filepath.IsAbs(word) && isFile(word):
		l.inPlace = append(l.inPlace, word)
	case filepath.IsLocal(word) && isFile(filepath.Join(home, word)):
		l.copied[filepath.Clean(word)] = filepath.Join(home, word)
	}
}

func (l *layout) addTree(name, source string) error {
	if isFile(source) {
		l.copied[filepath.Clean(name)] = source
		return nil
	}
	err := fs.WalkDir(os.DirFS(source), ".", func(path string, _ fs.DirEntry, err error) error {
		if err == nil && isFile(filepath.Join(source, path)) {
			l.copied[filepath.Join(name, path)] = filepath.Join(source, path)
		}
		if len(l.copied) > maxFiles {
			return fmt.Errorf("it passes the limit of %d files", maxFiles)
		}
		return err
	})
	if err != nil {
		return input.Errorf("evaluator file %q: %w", name, err)
	}
	return nil
}

// findExecutable prefers a program among the worker's files to one on the PATH.
func (l *layout) findExecutable(generated []string) error {
	name := filepath.Clean(l.command[0])
	if _, isCopied := l.copied[name]; isCopied || slices.Contains(generated, name) {
		l.command[0] = "./" + name
		return nil
	}
	path, err := exec.LookPath(l.command[0])
	if err != nil {
		return input.Errorf("the evaluator cannot start: %w", err)
	}
	l.command[0] = path
	if len(l.copied)+len(l.inPlace) == 0 {
		l.inPlace = []string{path} // with no script to run, it is the simulator and no mere interpreter
	}
	return nil
}

func isLink(path string) bool {
	_, err := os.Readlink(path)
	return err == nil
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// digest covers the contents of the files, and not where they were found.
func (l *layout) digest() (string, error) {
	hash := sha256.New()
	add := func(name, path string) error {
		file, err := os.Open(path)
		if err != nil {
			return input.Errorf("evaluator file: %w", err)
		}
		defer file.Close()
		size, err := io.Copy(hash, file)
		fmt.Fprintf(hash, "%q %d", name, size)
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(l.copied)) {
		if err := add(name, l.copied[name]); err != nil {
			return "", err
		}
	}
	for _, path := range l.inPlace {
		if err := add("", path); err != nil {
			return "", err
		}
	}
	if l.misspells {
		fmt.Fprint(hash, "misspells")
	}
	return hex.EncodeToString(hash.Sum(nil)), nil
}

// copyTo fills a folder with writable copies of the files.
func (l *layout) copyTo(folder string) error {
	for name, source := range l.copied {
		if err := copyFile(filepath.Join(folder, name), source); err != nil {
			return fmt.Errorf("placing the evaluator's file %q: %w", name, err)
		}
	}
	return nil
}

func copyFile(target, source string) error {
	if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil {
		return err
	}
	from, err := os.Open(source)
	if err != nil {
		return err
	}
	defer from.Close()
	// A script from a store or a ConfigMap has lost its mode, so every copy is executable.
	to, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o700)
	if err != nil {
		return err
	}
	if _, err := io.Copy(to, from); err != nil {
		to.Close()
		return err
	}
	return to.Close()
}

// storeSettings start the names under which the stores' libraries look for credentials.
var storeSettings = []string{"AWS_", "AZURE_", "GOOGLE_", "GCLOUD_", "CLOUDSDK_", "GCE_", "IDENTITY_", "MSI_", "ESPALIER_"}

// IsStoreSetting reports whether a variable, given by name or as NAME=value, is one that a program does not inherit.
func IsStoreSetting(name string) bool {
	return slices.ContainsFunc(storeSettings, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

func (p Program) environment(folder string) []string {
	inherited := slices.DeleteFunc(os.Environ(), IsStoreSetting)
	// Python holds back what it prints to a pipe, which would cost a persistent script its persistence.
	return slices.Concat(inherited, []string{"PWD=" + folder, "PYTHONUNBUFFERED=1"}, p.Env)
}
