package main

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"

	"github.com/espalier-ops/espalier/solvercore/evaluate"
)

// kept returns the costly result stored under a key, or computes and stores it.
func kept[T any](key string, compute func() T) (result T) {
	path := filepath.Join(*resultsFolder, key+".json")
	if data, err := os.ReadFile(path); err == nil && json.Unmarshal(data, &result) == nil {
		return result
	}
	result = compute()
	check(os.MkdirAll(*resultsFolder, 0o755))
	check(os.WriteFile(path, must(json.Marshal(result)), 0o644))
	return result
}

// key names the instance and fingerprints its behaviour, so that an edited problem gets no stale result.
func (in instance) key() string {
	hash, rng := sha256.New(), rand.New(rand.NewPCG(1, 1))
	fmt.Fprint(hash, in.Catalog.Digest())
	for range 50 {
		response := must(in.simulate(context.Background(), evaluate.Request{Inputs: in.Inputs(in.Random(rng))}))
		fmt.Fprintf(hash, "%.6g %.6g %.6g", response.Objective, response.Constraints, response.Equalities)
	}
	return fmt.Sprintf("%s-%.4x", in.name, hash.Sum(nil))
}

// solved is the problem with its optimum.
func (e engineering) solved() (instance, reference) {
	in := e.instance()
	found := kept(in.key()+"-reference", func() reference { return e.solve(in.Problem) })
	in.optimum = found.Optimum
	return in, found
}
