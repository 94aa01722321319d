package evaluate

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/espalier-ops/espalier/solvercore/input"
)

// The files of an evaluation's folder that take the command's two streams.
const (
	StdoutFile = "stdout.txt"
	StderrFile = "stderr.txt"
)

// exitTemporaryFailure is EX_TEMPFAIL of sysexits.h. A command that exits with it asks for a retry.
const exitTemporaryFailure = 75

// Templated runs a simulator that knows nothing of the protocol. Each evaluation gets a clean folder, in which
// the input files' placeholders are filled in, the command is run once, and the outputs are read.
type Templated struct {
	// Keep, if it is set, sees each evaluation's folder before it is removed.
	Keep func(ctx context.Context, response Response, folder string) error

	*installation
	templates map[string]string
	outputs   []outputReader
}

var _ Evaluator = (*Templated)(nil)

// NewTemplated takes the templates' texts by the names of their files. It starts no process.
func NewTemplated(program Program, templates map[string]string, outputs []Output) (*Templated, error) {
	t := &Templated{templates: templates}
	for name := range templates {
		if !filepath.IsLocal(name) {
			return nil, input.Errorf("evaluator template %q: the name must stay inside the evaluation's folder", name)
		}
		program.Generated = append(program.Generated, name)
	}
	for _, output := range outputs {
		reader, err := output.reader()
		if err != nil {
			return nil, input.Errorf("evaluator output %q: %w", output.Name, err)
		}
		t.outputs = append(t.outputs, reader)
		program.Generated = append(program.Generated, reader.file)
	}
	var err error
	if t.installation, err = install(program); err != nil {
		return nil, err
	}
	return t, nil
}

// Evaluate implements [Evaluator].
func (t *Templated) Evaluate(ctx context.Context, request Request) (Response, error) {
	folder, err := os.MkdirTemp(t.root, "evaluation-")
	if err != nil {
		return Response{}, err
	}
	defer os.RemoveAll(folder)
	cmd, err := t.start(request, folder)
	if err != nil {
		return Response{}, err
	}
	inTime := t.wait(ctx, cmd)
	if inTime && signalled(cmd.ProcessState) {
		awaitShutdown(ctx)
	}
	var response Response
	switch {
	case ctx.Err() != nil && !cmd.ProcessState.Success():
		return Response{}, ctx.Err()
	case !inTime:
		response = Failure(request.ID, "no answer within the time limit of %v%s", t.program.TimeLimit, lastOutput(folder))
	case !cmd.ProcessState.Success():
		response = Failure(request.ID, "the command failed (%v)%s", cmd.ProcessState, lastOutput(folder))
		response.Retry = cmd.ProcessState.ExitCode() == exitTemporaryFailure
	default:
		response = t.read(request.ID, folder)
	}
	if err := t.layout.checkUnchanged(); err != nil {
		return Response{}, err
	}
	if t.Keep != nil && !response.Retry {
		err = t.Keep(context.WithoutCancel(ctx), response, folder)
	}
	return response, err
}

func (t *Templated) start(request Request, folder string) (*exec.Cmd, error) {
	command, err := fillCommand(t.layout.command, request)
	if err != nil {
		return nil, err
	}
	starting.Lock()
	defer starting.Unlock()
	if err := t.layout.copyTo(folder); err != nil {
		return nil, err
	}
	for name, template := range t.templates {
		text, err := fill(template, request, isScript(name, template))
		if err != nil {
			return nil, input.Errorf("evaluator template %q: %w", name, err)
		}
		path := filepath.Join(folder, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o700)); err != nil {
			return nil, err
		}
	}
	stdout, err := os.Create(filepath.Join(folder, StdoutFile))
	if err != nil {
		return nil, err
	}
	defer stdout.Close()
	stderr, err := os.Create(filepath.Join(folder, StderrFile))
	if err != nil {
		return nil, err
	}
	defer stderr.Close()
	cmd := &exec.Cmd{
		Path: command[0], Args: command, Env: t.program.environment(folder), Dir: folder,
		Stdout: stdout, Stderr: stderr, SysProcAttr: sessionAttributes(),
	}
	return cmd, startError(cmd.Start())
}

// wait reports whether the command ended by itself. It leaves none of the command's children behind.
func (t *Templated) wait(ctx context.Context, cmd *exec.Cmd) bool {
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait() // the outcome is read from ProcessState
		close(exited)
	}()
	var deadline <-chan time.Time
	if t.program.TimeLimit > 0 {
		deadline = time.After(t.program.TimeLimit)
	}
	select {
	case <-exited:
		killGroup(cmd.Process.Pid)
		return true
	case <-deadline:
	case <-ctx.Done():
	}
	killSession(cmd.Process.Pid)
	<-exited
	return false
}

func (t *Templated) read(id int, folder string) Response {
	response := Response{ID: id, NoObjective: true, Metrics: map[string]float64{}}
	for _, output := range t.outputs {
		value, err := output.read(folder)
		if err != nil {
			return Failure(id, "%s%s", clipped(fmt.Sprintf("output %s: %v", output.name, err)), lastOutput(folder))
		}
		if output.name == ObjectiveName {
			response.Objective, response.NoObjective = value, false
		} else {
			response.Metrics[output.name] = value
		}
	}
	return response
}

// lastOutput words the end of what the command printed, as the end of a message.
func lastOutput(folder string) string {
	var output tail
	for _, name := range []string{StdoutFile, StderrFile} {
		text, _ := readEnd(filepath.Join(folder, name), tailBytes) // the command may have removed it
		_, _ = output.Write(text)
	}
	return output.take()
}

// Close implements [Evaluator].
func (t *Templated) Close() error { return os.RemoveAll(t.root) }
