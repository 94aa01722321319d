package evaluate

import (
	"bufio"
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/espalier-ops/espalier/solvercore/input"
)

const (
	// tailBytes is how much of a program's other output is kept, to explain a failure.
	tailBytes = 1000
	// lingerTime is how long output is awaited after the program has exited, as a child may hold the pipe.
	lingerTime = time.Second
)

// process is one run of a program, in a session of its own.
type process struct {
	cmd *exec.Cmd
	// requests is the program's standard input, and unread is the program's end of the same pipe.
	requests, unread *os.File
	answers          chan answer
	// partial is the latest line, since the request, that fell short of an answer.
	partial atomic.Pointer[answer]
	// exited closes when the program has ended and its output has been read.
	exited   chan struct{}
	output   tail
	answered int
	// waited says that its input was closed because it was waiting for more.
	waited bool
}

func startProcess(command, env []string, folder string, metricsSuffice bool) (*process, error) {
	unread, requests, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	p := &process{requests: requests, unread: unread, answers: make(chan answer, 64), exited: make(chan struct{})}
	stdout, stdoutWriter := io.Pipe()
	p.cmd = &exec.Cmd{
		Path: command[0], Args: command, Env: env, Dir: folder, WaitDelay: lingerTime,
		Stdin: unread, Stdout: stdoutWriter, Stderr: &p.output, SysProcAttr: sessionAttributes(),
	}
	if err := p.cmd.Start(); err != nil {
		requests.Close()
		unread.Close()
		return nil, startError(err)
	}
	go func() {
		_ = p.cmd.Wait() // the outcome is read from ProcessState
		stdoutWriter.Close()
	}()
	go func() {
		p.readOutput(stdout, metricsSuffice)
		close(p.exited)
	}()
	return p, nil
}

// startError marks the errors that lie in the user's program.
func startError(err error) error {
	if errors.Is(err, os.ErrNotExist) || errors.Is(err, os.ErrPermission) || errors.Is(err, syscall.ENOEXEC) {
		return input.Errorf("the evaluator cannot start (a script needs a valid #! line): %w", err)
	}
	return err
}

func (p *process) readOutput(stdout io.Reader, metricsSuffice bool) {
	reader := bufio.NewReader(stdout)
	var line []byte
	for {
		piece, more, err := reader.ReadLine()
		if err != nil {
			return
		}
		if len(line) <= maxLineBytes {
			line = append(line, piece...)
		}
		if more {
			continue
		}
		reply, ok := parseAnswer(line, metricsSuffice)
		if ok && !reply.partial {
			select {
			case p.answers <- reply:
			default: // nobody asked for so many
			}
		} else {
			_, _ = p.output.Write(append(line, '\n'))
		}
		if ok && reply.partial {
			p.partial.Store(&reply)
		}
		line = line[:0]
	}
}

// hasUnreadInput reports whether some of what was sent still lies in the pipe.
func (p *process) hasUnreadInput() bool {
	descriptors := []unix.PollFd{{Fd: int32(p.unread.Fd()), Events: unix.POLLIN}}
	_, err := unix.Poll(descriptors, 0)
	return err != nil || descriptors[0].Revents&unix.POLLIN != 0
}

// signalled reports whether a program that has exited was asked to stop from outside.
func signalled(state *os.ProcessState) bool {
	status, _ := state.Sys().(syscall.WaitStatus)
	signal := status.Signal()
	if status.Exited() {
		signal = syscall.Signal(status.ExitStatus() - 128) // as a shell reports its child
	}
	return signal == syscall.SIGTERM || signal == syscall.SIGINT || signal == syscall.SIGHUP || signal == syscall.SIGKILL
}

// stop closes the program's input, gives it time to exit, and then ends it with all its children.
func (p *process) stop(grace time.Duration) {
	p.requests.Close()
	select {
	case <-p.exited:
		killGroup(p.cmd.Process.Pid)
	case <-time.After(grace):
		killSession(p.cmd.Process.Pid)
		<-p.exited
	}
	p.unread.Close()
}

// killGroup ends what a program that has exited left running. Usually there is nothing.
func killGroup(leader int) { _ = syscall.Kill(-leader, syscall.SIGKILL) }

// tail keeps the end of what is written to it.
type tail struct {
	mutex sync.Mutex
	text  []byte
}

func (t *tail) Write(data []byte) (int, error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.text = append(t.text, data[max(0, len(data)-tailBytes):]...)
	t.text = t.text[max(0, len(t.text)-tailBytes):]
	return len(data), nil
}

// take empties the tail, and words it as the end of a message.
func (t *tail) take() string {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	text := strings.TrimSpace(strings.ToValidUTF8(string(t.text), ""))
	t.text = nil
	if text == "" {
		return ""
	}
	return "; its last output: " + text
}
