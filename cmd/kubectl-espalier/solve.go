package main

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"sigs.k8s.io/yaml"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/api/validate"
	"github.com/espalier-ops/espalier/api/wire"
	"github.com/espalier-ops/espalier/cmd/internal/cli"
	"github.com/espalier-ops/espalier/controllers/children"
	"github.com/espalier-ops/espalier/controllers/diagnose"
	"github.com/espalier-ops/espalier/internal/redact"
	"github.com/espalier-ops/espalier/solvercore/input"
)

type solveFlags struct {
	cli.SolveFlags
	solution, output, moreSpec string
	asJSON, remove             bool
}

func newSolve(c *cluster) *cobra.Command {
	var f solveFlags
	cmd := &cobra.Command{
		Use:   "solve FILE",
		Short: "Solve a model on the cluster: upload it, follow the run and fetch the answer",
		Long: `Solve a model on the cluster: upload it, follow the run and fetch the answer.
FILE is a path, or an address that a pod can read. Ctrl-C suspends the run and fetches its best solution so far.

` + cli.ExitCodes,
		Example: "  kubectl espalier solve week-37.mps --policy deliveries --gap 0.008 --solution week-37.sol",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := f.complete(args[0]); err != nil {
				return err
			}
			if err := validate.Resource(&f.Job); err != nil {
				return input.Errorf("%s", cli.InTermsOfFlags(cmd.Flags(), err.Error()))
			}
			return f.run(cmd.Context(), c, cmd.OutOrStdout())
		},
	}
	flags := cmd.Flags()
	f.Add(flags)
	flags.Lookup("policy").Usage = "the `TRAINJOB` whose policy to use, as NAME or NAMESPACE/NAME"
	flags.Lookup("threads").Usage = "threads to use, and cores to request"
	flags.Int32Var(&f.Job.Spec.Pods, "pods", 0, "pods that cooperate on the model, which needs a store")
	flags.StringVar(&f.solution, "solution", "", "write the solution to this `FILE`; its ending chooses .csv or .json")
	flags.StringVar(&f.output, "output", "", "the store for the result, and for files that a ConfigMap cannot hold (default the cluster's)")
	flags.StringVar(&f.moreSpec, "spec", "", "more fields of the SolveJob's spec, as `YAML`, such as '{storeSecret: keys, deadline: 1h}'")
	flags.BoolVar(&f.asJSON, "json", false, "print one JSON document")
	flags.BoolVar(&f.remove, "rm", false, "delete the SolveJob and its ConfigMaps once the answer is fetched")
	return cmd
}

func (f *solveFlags) complete(model string) error {
	if err := f.Complete(model); err != nil {
		return err
	}
	if f.solution != "" && strings.HasSuffix(redact.Addresses(model), "/") {
		return input.Errorf("--solution is for one model; kubectl espalier fetch gives the solutions of a folder")
	}
	job, spec := &f.Job, &f.Job.Spec
	job.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind(job.KindName()))
	job.Name = fmt.Sprintf("%.40s-%.6s", job.Name, strings.ToLower(rand.Text()))
	if spec.Policy != nil {
		spec.PolicyRef = &v1alpha1.PolicyReference{Name: spec.Policy.URI}
		if namespace, name, found := strings.Cut(spec.Policy.URI, "/"); found {
			spec.PolicyRef = &v1alpha1.PolicyReference{Namespace: namespace, Name: name}
		}
		spec.Policy = nil
		spec.PolicyWait = "0s" // someone is waiting, so whatever is in service will do
	}
	if spec.Threads > 0 {
		cores := v1alpha1.Quantity{Quantity: *resource.NewQuantity(int64(spec.Threads), resource.DecimalSI)}
		spec.Pod = &v1alpha1.PodSettings{Resources: &v1alpha1.Resources{Requests: map[corev1.ResourceName]v1alpha1.Quantity{corev1.ResourceCPU: cores}}}
	}
	if f.output != "" {
		spec.Output = &v1alpha1.Output{URI: f.output}
	}
	if err := yaml.UnmarshalStrict([]byte(f.moreSpec), spec); err != nil {
		return input.Errorf("--spec: %w", err)
	}
	return nil
}

func (f *solveFlags) run(ctx context.Context, c *cluster, out io.Writer) (err error) {
	uploads, err := localFiles(&f.Job)
	if err != nil {
		return err
	}
	var file *cli.SolutionFile
	var report v1alpha1.SolveReport
	if f.solution != "" {
		if file, err = cli.OpenSolutionFile(f.solution, &f.Job); err != nil {
			return err
		}
		defer func() {
			if closeErr := file.Close(c.notices, report); closeErr != nil {
				err = closeErr
			}
		}()
	}
	if err := c.submit(ctx, &f.Job, uploads); err != nil {
		return err
	}
	fmt.Fprintln(c.notices, reference(&f.Job), "created")
	job, err := c.followOrSuspend(ctx, reference(&f.Job))
	if err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx)
	if report, err = c.deliver(ctx, job, file, cli.AnswerFiles(f.solution)); err != nil {
		return err
	}
	if err := f.print(out, c.notices, job, report); err != nil {
		return err
	}
	if f.remove {
		if err := c.removeWithResults(ctx, job); err != nil {
			return err
		}
	}
	if !finished(job) {
		return cli.Exit(wire.ExitInterrupted)
	}
	return cli.Exit(exitCode(job))
}

// followOrSuspend returns the SolveJob once it has finished or, if ctx ends first, once it has been suspended.
func (c *cluster) followOrSuspend(ctx context.Context, name string) (*v1alpha1.SolveJob, error) {
	r, err := c.follow(ctx, name, finished)
	if err != nil && ctx.Err() != nil {
		ctx = context.WithoutCancel(ctx)
		if err := c.patch(ctx, name, "merge", map[string]any{"spec": map[string]bool{"suspend": true}}); err != nil {
			return nil, err
		}
		r, err = c.follow(ctx, name, func(r v1alpha1.Resource) bool { return finished(r) || r.RunStatus().State == v1alpha1.StateSuspended })
	}
	if err != nil {
		return nil, err
	}
	return r.(*v1alpha1.SolveJob), nil
}

// deliver hands the answer to the file, if there is one, and returns the answer's figures.
func (c *cluster) deliver(ctx context.Context, job *v1alpha1.SolveJob, file *cli.SolutionFile, names []string) (v1alpha1.SolveReport, error) {
	report := job.Status.SolveReport
	if job.Status.Artifacts != nil && file == nil {
		return report, nil
	}
	res, err := c.presentResult(ctx, job)
	if errors.Is(err, errNoResult) {
		return v1alpha1.SolveReport{}, nil
	} else if err != nil {
		return v1alpha1.SolveReport{}, err
	}
	if res.report != nil {
		report = *res.report
		report.Result = interrupted
	}
	files, err := res.readAll(names)
	if file != nil && err == nil {
		file.Deliver(files)
	}
	return report, errors.Join(err, res.close())
}

// print gives what solvercore solve would, and the resource's name.
func (f *solveFlags) print(out, notices io.Writer, job *v1alpha1.SolveJob, report v1alpha1.SolveReport) error {
	message := diagnose.CauseOf(job).Message
	if report.Result == interrupted && report.Objective != nil {
		message = fmt.Sprintf("Interrupted: objective %.12g. %s", *report.Objective, message)
	}
	for _, note := range job.Status.Notes {
		fmt.Fprintln(notices, "note:", note)
	}
	document := struct {
		v1alpha1.SolveReport
		Resource string   `json:"resource"`
		Error    string   `json:"error,omitempty"`
		Notes    []string `json:"notes,omitempty"`
	}{SolveReport: report, Resource: reference(job), Notes: job.Status.Notes}
	answered := report.Result != "" || report.Models != nil
	if !answered {
		document.Error = message
		fmt.Fprintln(notices, "kubectl espalier:", message)
	}
	var err error
	if f.asJSON {
		err = json.NewEncoder(out).Encode(document)
	} else if answered {
		_, err = fmt.Fprintln(out, message)
	}
	return err
}

// removeWithResults leaves only what is in a store. The Job and the uploaded ConfigMap go with their owner.
func (c *cluster) removeWithResults(ctx context.Context, job *v1alpha1.SolveJob) error {
	name, _ := qualified(reference(job)) // a reference has a name
	selector := fmt.Sprintf("--selector=%s=%s", children.LabelUID, job.UID)
	return errors.Join(
		c.kubectl(ctx, nil, io.Discard, "delete", "--wait=false", name),
		c.kubectl(ctx, nil, io.Discard, "delete", "--wait=false", "--ignore-not-found", selector, "configmaps"))
}
