package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/solvercore/run"
)

const (
	barSteps     = 1000
	lineInterval = 5 * time.Second
)

// executeShowing runs a resource with its progress and notes on stderr.
func executeShowing(ctx context.Context, stderr io.Writer, resource v1alpha1.Resource, options run.Options) wire.Summary {
	options.Builtins = builtins()
	finish := func() {}
	options.Announce = func(line string) { fmt.Fprintln(stderr, line) }
	if file, ok := stderr.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		options.Progress, finish = progressBar(stderr)
	} else {
		options.Progress = progressLines(stderr)
	}
	summary := run.Execute(ctx, resource, options)
	finish()
	for _, note := range summary.Notes {
		fmt.Fprintln(stderr, "note:", note)
	}
	return summary
}

func progressBar(terminal io.Writer) (show func(run.Progress), finish func()) {
	var bar *progressbar.ProgressBar
	show = func(progress run.Progress) {
		if bar == nil {
			steps := barSteps
			if progress.Done < 0 {
				steps = -1 // a spinner
			}
			bar = progressbar.NewOptions(steps, progressbar.OptionSetWriter(terminal), progressbar.OptionSetWidth(12),
				progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(false),
				progressbar.OptionShowDescriptionAtLineEnd(), progressbar.OptionSetSpinnerChangeInterval(0), progressbar.OptionUseANSICodes(true))
		}
		bar.Describe(progress.Text)
		_ = bar.Set(min(barSteps-1, max(0, int(progress.Done*barSteps)))) // a full bar would stop drawing
	}
	return show, func() {
		if bar != nil {
			_ = bar.Clear()
		}
	}
}

func progressLines(log io.Writer) func(run.Progress) {
	printed := time.Now()
	return func(progress run.Progress) {
		if time.Since(printed) >= lineInterval {
			printed = time.Now()
			fmt.Fprintln(log, progress.Text)
		}
	}
}

func printJSON(out io.Writer, value any) error {
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
