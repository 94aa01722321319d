package batch

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/espalier-ops/espalier/internal/redact"
	"github.com/espalier-ops/espalier/solvercore/evaluate"
	"github.com/espalier-ops/espalier/solvercore/store"
)

// A search and the shards that serve it exchange files in one folder. Each file has one writer, and is written once.
//
//	open                        by the search, while it needs shards
//	shards/N/alive-TIME         by shard N: its heartbeat
//	shards/N/order-TICKET       by the search: a request for shard N
//	shards/N/answer-TICKET      by shard N, which then deletes the order
//
// The order of the names matters: a listing meets a new heartbeat after the old one, and an answer before its order.
const (
	openFile        = "open"
	shardsFolder    = "shards"
	heartbeatPrefix = "alive-"
	orderPrefix     = "order-"
	answerPrefix    = "answer-"

	// heartbeatInterval is how often a shard shows that it is alive. MaxSilence allows several to be missed.
	heartbeatInterval = 10 * time.Second
	// MaxSilence is how long a [Spreader] should wait for a shard's heartbeat.
	MaxSilence = time.Minute

	// The wait between two looks at the store is a twentieth of the time since the last news, within these bounds.
	minPoll, maxPoll = 50 * time.Millisecond, 2 * time.Second
)

func pollAfter(news time.Time) <-chan time.Time {
	return time.After(min(max(time.Since(news)/20, minPoll), maxPoll))
}

// message is an order or an answer.
type message struct {
	FormatVersion int `json:"formatVersion"`
	// Evaluator is the digest of the evaluator that must answer.
	Evaluator string             `json:"evaluator,omitempty"`
	Request   *evaluate.Request  `json:"request,omitempty"`
	Response  *evaluate.Response `json:"response,omitempty"`
}

func (m message) write(ctx context.Context, dir *store.Dir, name string) error {
	m.FormatVersion = formatVersion
	data, err := json.Marshal(m)
	if err != nil {
		return err
	}
	return dir.Write(ctx, name, data)
}

// readMessage returns an empty message if the file has gone.
func readMessage(ctx context.Context, dir *store.Dir, name string) (m message, err error) {
	data, err := dir.Read(ctx, name)
	if errors.Is(err, fs.ErrNotExist) {
		return m, nil
	} else if err != nil {
		return m, err
	}
	if err := json.Unmarshal(data, &m); err != nil {
		damaged := fmt.Errorf("%s is damaged; the next attempt evaluates its design again", redact.Addresses(dir.Sub(name).URI()))
		return m, errors.Join(damaged, dir.Delete(ctx, name))
	}
	return m, checkVersion(dir.Sub(name), m.FormatVersion)
}

func shardFolder(dir *store.Dir, shard int) *store.Dir {
	return dir.Sub(shardsFolder, strconv.Itoa(shard))
}

// mailbox is what a listing shows of one shard's folder.
type mailbox struct {
	heartbeats []string
	// orders and answers hold tickets.
	orders, answers []string
}

func (m *mailbox) add(name string) {
	if strings.HasPrefix(name, heartbeatPrefix) {
		m.heartbeats = append(m.heartbeats, name)
	} else if ticket, found := strings.CutPrefix(name, orderPrefix); found {
		m.orders = append(m.orders, ticket)
	} else if ticket, found := strings.CutPrefix(name, answerPrefix); found {
		m.answers = append(m.answers, ticket)
	}
}

// listMailboxes lists the folders of all shards, by their numbers.
func listMailboxes(ctx context.Context, dir *store.Dir) (map[int]*mailbox, error) {
	names, err := dir.Sub(shardsFolder).List(ctx, "")
	boxes := map[int]*mailbox{}
	for _, name := range names {
		shard, err := strconv.Atoi(path.Dir(name))
		if err != nil {
			continue
		}
		if boxes[shard] == nil {
			boxes[shard] = &mailbox{}
		}
		boxes[shard].add(path.Base(name))
	}
	return boxes, err
}
