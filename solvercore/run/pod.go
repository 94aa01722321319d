package run

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/internal/redact"
	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/run/inputs"
	"github.com/espalier-ops/espalier/solvercore/run/kind"
)

// logInterval keeps a long run's log small. The manager reads it no more often than this.
const logInterval = time.Second

// Pod is the surroundings of a work pod.
type Pod struct {
	Builtins Builtins
	// Getenv reads the variables that the manager and Kubernetes set.
	Getenv func(string) string
	// Log takes the lines that the manager reads.
	Log io.Writer
}

// Work carries out a task.
func (p Pod) Work(ctx context.Context, taskJSON []byte) wire.Summary {
	log := &podLog{out: p.Log}
	summary, err := p.work(ctx, taskJSON, log)
	if err != nil {
		verdict := kind.Failure(ctx, err)
		summary = wire.Summary{ExitCode: verdict.ExitCode, Reason: verdict.Reason, Message: redact.Addresses(verdict.Message)}
	}
	for _, note := range summary.Notes {
		log.say("note: " + note)
	}
	if summary.Artifacts != nil && summary.Artifacts.URI != "" {
		log.say("saved in " + redact.Addresses(summary.Artifacts.URI))
	}
	log.print(wire.Line{Text: summary.Message, Summary: &summary})
	return summary
}

func (p Pod) options(task *wire.Task, log *podLog) (Options, error) {
	index, count, err := wire.Shard(p.Getenv)
	if err != nil {
		return Options{}, input.Errorf("%w", err)
	}
	options := Options{
		Site:     inputs.Site{ClaimRoot: wire.ClaimRoot, ConfigMaps: inputs.MountedConfigMaps(wire.ConfigMapRoot)},
		Builtins: p.Builtins,
		Policy:   task.Policy,
		Announce: log.say,
		Progress: func(progress Progress) {
			log.print(wire.Line{Text: redact.Addresses(progress.Text), Progress: progress.Report})
		},
		ProgressInterval: logInterval,
		KeepPolicies:     task.Keep,
		Checked:          true,
		RunHash:          task.RunHash,
		Output:           task.Output,
		Shard:            kind.Shard{Index: index, Count: count},
		Spread:           p.Getenv(wire.SpreadEnv) != "",
	}
	if task.ResultInLog {
		options.Room = wire.MaxResultInLogBytes
		options.Carried = carried(task, options.ConfigMaps)
		options.Carried.Sender = log.sendIncumbent
	}
	return options, nil
}

// carried reads what the manager has mounted. It only gives a head start, so what is missing is left out.
func carried(task *wire.Task, configMaps inputs.ConfigMaps) (found kind.Carried) {
	if source := task.Incumbent; source != nil && source.ConfigMap != nil {
		entries, _ := configMaps(source.ConfigMap.Name)
		found.Incumbent = entries[wire.IncumbentFile]
	}
	if task.LastGood != nil && task.LastGood.ConfigMap != "" {
		found.LastGood, _ = configMaps(task.LastGood.ConfigMap)
	}
	return found
}

func (p Pod) work(ctx context.Context, taskJSON []byte, log *podLog) (wire.Summary, error) {
	task, resource, err := decodeTask(taskJSON)
	if err != nil {
		return wire.Summary{}, input.Errorf("the task cannot be read: %w", err)
	}
	if refusal := checkClaims(task, os.DirFS("/"), mayWriteTo); refusal != nil {
		return *refusal, nil
	}
	options, err := p.options(task, log)
	if err != nil {
		return wire.Summary{}, err
	}
	log.say(fmt.Sprintf("%s %s, run %s", resource.KindName(), resource.GetName(), task.RunHash))
	summary := Execute(ctx, resource, options)
	if summary.ExitCode == wire.ExitInterrupted {
		summary.Artifacts = nil // the next attempt publishes the result
	}
	if !task.ResultInLog || summary.Artifacts == nil {
		return summary, nil
	}
	for _, file := range summary.Artifacts.Files {
		data, err := options.ReadArtifact(context.WithoutCancel(ctx), summary.Artifacts, file.Name)
		if err == nil {
			err = wire.WriteChunks(p.Log, file.Name, data)
		}
		if err != nil {
			return summary, err
		}
	}
	summary.Artifacts.URI = ""
	return summary, nil
}

func decodeTask(taskJSON []byte) (*wire.Task, v1alpha1.Resource, error) {
	var task wire.Task
	if err := json.Unmarshal(taskJSON, &task); err != nil {
		return nil, nil, err
	}
	if task.Version != wire.Version {
		return nil, nil, fmt.Errorf("it has version %d and this image reads version %d; use the image that matches the manager", task.Version, wire.Version)
	}
	var head struct{ Kind string }
	if err := json.Unmarshal(task.Resource, &head); err != nil {
		return nil, nil, err
	}
	resource := v1alpha1.New(head.Kind)
	if resource == nil {
		return nil, nil, fmt.Errorf("%q is not a kind", head.Kind)
	}
	return &task, resource, json.Unmarshal(task.Resource, resource)
}
