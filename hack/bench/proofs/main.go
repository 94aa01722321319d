// Command proofs checks the claims on ill-scaled models against rational enumeration, and measures what safety costs.
package main

import (
	"context"
	"flag"
	"log"
	"time"
)

var (
	from  = flag.Uint64("from", 400_000, "the first seed; the tests and the tuning used lower ones")
	count = flag.Uint64("models", 20_000, "ill-scaled models to check")
	each  = flag.Bool("each", false, "solve every model under every setting, and not under one in turn")
	limit = flag.Duration("limit", 5*time.Second, "time limit of one ill-scaled solve")
	costs = flag.Bool("costs", true, "measure the cost on public models and on lot sizing")
)

func main() {
	flag.Parse()
	ctx := context.Background()
	if *count > 0 {
		if err := checkClaims(ctx); err != nil {
			log.Fatal(err)
		}
	}
	if *costs {
		if err := measureCosts(ctx); err != nil {
			log.Fatal(err)
		}
	}
}
