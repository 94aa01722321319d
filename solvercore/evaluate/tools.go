package evaluate

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A command often reaches its simulator through a wrapper, as in `mpirun solver` or `python3 run.py`. A rebuilt simulator
// must not get the old one's answers, so the programs that the command and its scripts mention count among its files.

// maxScriptBytes is how much of a file is searched for the names of programs.
const maxScriptBytes = 1 << 20

var (
	// launcher matches the programs that only run others. An upgrade of one keeps the stored answers.
	launcher = regexp.MustCompile(`^((ba|da|z|k)?sh|python|pypy|perl|ruby|node|java|julia|Rscript|lua|tclsh|env|nice|time|timeout|stdbuf)[0-9.]*$`)
	// programWord matches what could be a program's name or path.
	programWord = regexp.MustCompile(`[\w./+-]{2,}`)
	// quotedKey matches what could be a key of an answer.
	quotedKey = regexp.MustCompile(`["'](\w+)\\?["']\s*[:\]]`)
	// systemFolders hold hundreds of programs with everyday names, such as id, test and print.
	systemFolders = []string{"/bin", "/sbin", "/usr/bin", "/usr/sbin"}
)

// findTools looks for programs in the command's arguments and in the scripts that it names.
func (l *layout) findTools(searchPath string) {
	found := map[string]bool{}
	consider := func(word string, fromSystem bool) {
		if path := lookPath(word, searchPath); path != "" && !launcher.MatchString(filepath.Base(path)) {
			found[path] = found[path] || fromSystem || !slices.Contains(systemFolders, filepath.Dir(path))
		}
	}
	for _, argument := range l.command {
		consider(argument, true)
	}
	texts := [][]byte{[]byte(strings.Join(l.command[1:], "\n"))}
	for _, path := range l.named {
		texts = append(texts, scriptText(path))
	}
	words := map[string]bool{}
	for _, text := range texts {
		for _, word := range programWord.FindAll(text, -1) {
			words[string(word)] = true
		}
		for _, match := range quotedKey.FindAllSubmatch(text, -1) {
			if meant, _ := meantKey(string(match[1])); meant != "" && meant != "id" {
				l.misspells = true
			}
		}
	}
	for word := range words {
		if _, isCopied := l.copied[filepath.Clean(word)]; !isCopied {
			consider(word, false)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(found)) {
		if found[path] && !slices.Contains(l.inPlace, path) {
			l.inPlace = append(l.inPlace, path)
		}
	}
}

// scriptText returns the start of a text file, and nothing of any other.
func scriptText(path string) []byte {
	file, err := os.Open(path)
	if err != nil {
		return nil // the digest reports it
	}
	defer file.Close()
	text, _ := io.ReadAll(io.LimitReader(file, maxScriptBytes))
	if bytes.IndexByte(text, 0) >= 0 {
		return nil
	}
	return text
}

// lookPath finds a program by its name on the evaluator's PATH, or by its absolute path. It returns "" if there is none.
func lookPath(word, searchPath string) string {
	candidates := []string{word}
	if !strings.Contains(word, "/") {
		candidates = nil
		for _, folder := range filepath.SplitList(searchPath) {
			candidates = append(candidates, filepath.Join(folder, word))
		}
	}
	for _, path := range candidates {
		if filepath.IsAbs(path) && executableInfo(path) != nil {
			return path
		}
	}
	return ""
}

func executableInfo(path string) os.FileInfo {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Mode()&0o111 == 0 {
		return nil
	}
	return info
}

// checkUnchanged fails if a program that runs where it is has been rebuilt since its digest was taken.
func (l *layout) checkUnchanged() error {
	for path, before := range l.programs {
		now := executableInfo(path)
		if now == nil || now.Size() != before.Size() || !now.ModTime().Equal(before.ModTime()) {
			return fmt.Errorf("%s has changed during the run, so its answers would be mixed with the old one's; run again to use it", path)
		}
	}
	return nil
}
