// Command images builds Espalier's container images as OCI archives, with no daemon and no base image, and the
// tarball of solvercore with its engines. It runs from the repository's root:
//
//	go run ./images [-out DIR] [-repository NAME] [gpu-agent] [manager] [solvercore] [tarball] [wheel]
//
// With the Makefile's GOFLAGS, the same sources, toolchain and C library give the same bytes in any folder.
package main

import (
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"slices"

	"sigs.k8s.io/yaml"
)

// targets maps each thing that can be built to its recipe, which returns the file that it wrote.
var targets = map[string]func(*builder) (string, error){
	"gpu-agent":  (*builder).gpuAgentImage,
	"manager":    (*builder).managerImage,
	"solvercore": (*builder).solvercoreImage,
	"tarball":    (*builder).tarball,
	"wheel":      (*builder).wheel,
}

func main() {
	log.SetFlags(0)
	log.SetPrefix("images: ")
	b := &builder{}
	flag.StringVar(&b.out, "out", "dist", "the folder for the archives")
	flag.StringVar(&b.repository, "repository", "localhost/espalier", "what each image's name starts with")
	flag.Parse()
	if err := run(b, flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func run(b *builder, names []string) (err error) {
	all := slices.Sorted(maps.Keys(targets))
	if len(names) == 0 {
		names = all
	}
	if b.version, err = chartVersion(); err != nil {
		return err
	}
	if err := os.MkdirAll(b.out, 0o755); err != nil {
		return err
	}
	if b.scratch, err = os.MkdirTemp("", "espalier-images"); err != nil {
		return err
	}
	defer os.RemoveAll(b.scratch)
	for _, name := range names {
		recipe, known := targets[name]
		if !known {
			return fmt.Errorf("cannot build %q: choose from %v", name, all)
		}
		file, err := recipe(b)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		fmt.Println(file)
	}
	return nil
}

// chartVersion reads the tag that the chart asks for by default, so that the two cannot differ.
func chartVersion() (string, error) {
	text, err := os.ReadFile("charts/espalier/Chart.yaml")
	if err != nil {
		return "", fmt.Errorf("run this from the repository's root: %w", err)
	}
	var chart struct{ AppVersion string }
	err = yaml.Unmarshal(text, &chart)
	return chart.AppVersion, err
}
