package batch

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/espalier-ops/espalier/internal/redact"
	"github.com/espalier-ops/espalier/solvercore/evaluate"
	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/store"
)

const (
	// A batch has at most wantedBlocks blocks, until they reach maxBlockSize designs.
	wantedBlocks = 1024
	maxBlockSize = 1024
	// parallelFiles is how many blocks are read or written at once, to hide an object store's latency.
	parallelFiles = 8

	// A file is named after its block's number, and its finished and failed evaluations.
	blockName, oldBlockName = "%d-%d-%d.v2.json", "%d-%d-%d.json"
)

// Counts are of evaluations that are stored.
type Counts struct{ Finished, Failed int }

// Ledger is the record of a batch's finished evaluations, shared by all its shards. It is safe for concurrent use.
//
// Each block has a file with all its responses so far. The file's name holds its counts, so one listing tells
// how the whole batch stands. A fuller file is written under its new name before the old one is deleted, so
// neither a kill nor a second writer can lose a stored response.
type Ledger struct {
	dir              *store.Dir
	total, blockSize int

	mutex  sync.Mutex
	blocks []storedBlock // each block's fullest file
	counts Counts
}

// storedBlock is a block's file. Version 1 stored an outage's failures as the designs' own, so of an old file only the successes count.
type storedBlock struct {
	Counts
	name  string
	isOld bool
}

type blockFile struct {
	FormatVersion int `json:"formatVersion"`
	// Responses has nil for a design that is not finished.
	Responses []*evaluate.Response `json:"responses"`
}

// OpenLedger reads how far a batch of total designs has come.
func OpenLedger(ctx context.Context, dir *store.Dir, total int) (*Ledger, error) {
	size := min((total+wantedBlocks-1)/wantedBlocks, maxBlockSize)
	l := &Ledger{dir: dir.Sub("blocks"), total: total, blockSize: size, blocks: make([]storedBlock, (total+size-1)/size)}
	return l, l.Refresh(ctx)
}

// Refresh learns what other shards have stored.
func (l *Ledger) Refresh(ctx context.Context) error {
	names, err := l.dir.List(ctx, "")
	for _, name := range names {
		for _, pattern := range []string{blockName, oldBlockName} {
			var block int
			file := storedBlock{name: name, isOld: pattern == oldBlockName}
			_, scanErr := fmt.Sscanf(name, pattern, &block, &file.Finished, &file.Failed)
			if scanErr != nil || name != fmt.Sprintf(pattern, block, file.Finished, file.Failed) {
				continue
			}
			if file.isOld {
				file.Counts = Counts{Finished: file.Finished - file.Failed}
			}
			if block >= 0 && block < len(l.blocks) && file.Finished <= l.sizeOf(block) {
				l.raise(block, file)
			}
		}
	}
	return err
}

// Counts are those of the whole batch, as far as this ledger has seen.
func (l *Ledger) Counts() Counts {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.counts
}

// Complete reports whether every design is finished.
func (l *Ledger) Complete() bool { return l.Counts().Finished == l.total }

// Failures returns the first failed responses in input order, up to a limit.
func (l *Ledger) Failures(ctx context.Context, limit int) ([]evaluate.Response, error) {
	var failures []evaluate.Response
	for block := 0; block < len(l.blocks) && len(failures) < limit; block++ {
		if l.fileOf(block).Failed == 0 {
			continue
		}
		responses, err := l.read(ctx, block)
		if err != nil {
			return nil, err
		}
		for _, response := range responses {
			if response != nil && response.Failed() && len(failures) < limit {
				failures = append(failures, *response)
			}
		}
	}
	return failures, nil
}

// someSuccess returns the index of a design that has succeeded, or -1.
func (l *Ledger) someSuccess(ctx context.Context) (int, error) {
	for block := range l.blocks {
		if counts := l.fileOf(block); counts.Finished == counts.Failed {
			continue
		}
		responses, err := l.read(ctx, block)
		offset := slices.IndexFunc(responses, func(r *evaluate.Response) bool { return r != nil && !r.Failed() })
		return block*l.blockSize + offset, err
	}
	return -1, nil
}

func countsIn(responses []*evaluate.Response) (counts Counts) {
	for _, response := range responses {
		if response != nil {
			counts.Finished++
			if response.Failed() {
				counts.Failed++
			}
		}
	}
	return counts
}

func (l *Ledger) sizeOf(block int) int { return min(l.blockSize, l.total-block*l.blockSize) }

func (l *Ledger) fileOf(block int) storedBlock {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.blocks[block]
}

// raise takes note of a file if it is the block's fullest.
func (l *Ledger) raise(block int, file storedBlock) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if old := l.blocks[block]; file.Finished > old.Finished {
		l.blocks[block] = file
		l.counts.Finished += file.Finished - old.Finished
		l.counts.Failed += file.Failed - old.Failed
	}
}

// write stores a block that has gained responses, and deletes the file that it had before.
func (l *Ledger) write(ctx context.Context, block int, responses []*evaluate.Response) error {
	data, err := json.Marshal(blockFile{formatVersion, responses})
	if err != nil {
		return err
	}
	before, counts := l.fileOf(block), countsIn(responses)
	file := storedBlock{Counts: counts, name: fmt.Sprintf(blockName, block, counts.Finished, counts.Failed)}
	if err := l.dir.Write(ctx, file.name, data); err != nil {
		return err
	}
	l.raise(block, file)
	if before.Finished > 0 && before.Finished < file.Finished {
		_ = l.dir.Delete(ctx, before.name) // a file left behind only takes room
	}
	return nil
}

// read returns a block's responses, with nil for those that are not finished.
func (l *Ledger) read(ctx context.Context, block int) ([]*evaluate.Response, error) {
	for {
		file := l.fileOf(block)
		if file.Finished == 0 {
			return make([]*evaluate.Response, l.sizeOf(block)), nil
		}
		data, err := l.dir.Read(ctx, file.name)
		if err == nil {
			return l.decode(ctx, block, file, data)
		}
		// A fuller file may have replaced it.
		if !errors.Is(err, fs.ErrNotExist) || l.Refresh(ctx) != nil || l.fileOf(block) == file {
			return nil, err
		}
	}
}

func (l *Ledger) decode(ctx context.Context, block int, stored storedBlock, data []byte) ([]*evaluate.Response, error) {
	var file blockFile
	err := json.Unmarshal(data, &file)
	if err := checkVersion(l.dir.Sub(stored.name), file.FormatVersion); err != nil {
		return nil, err
	}
	for i, response := range file.Responses {
		if stored.isOld && response != nil && response.Failed() {
			file.Responses[i] = nil
		}
	}
	if err != nil || len(file.Responses) != l.sizeOf(block) || countsIn(file.Responses) != stored.Counts {
		damaged := fmt.Errorf("%s is damaged; the next attempt evaluates its designs again", redact.Addresses(l.dir.Sub(stored.name).URI()))
		return nil, errors.Join(damaged, l.dir.Delete(ctx, stored.name))
	}
	return file.Responses, nil
}

func checkVersion(file *store.Dir, version int) error {
	return input.CheckVersion(redact.Addresses(file.URI()), version, formatVersion)
}

// visit passes the stored responses, in order, with their designs' indexes.
func (l *Ledger) visit(ctx context.Context, use func(index int, response evaluate.Response) error) error {
	blocks := make([]int, len(l.blocks))
	for block := range blocks {
		blocks[block] = block
	}
	for window := range slices.Chunk(blocks, parallelFiles) {
		var reading errgroup.Group
		read := make([][]*evaluate.Response, len(window))
		for i, block := range window {
			reading.Go(func() (err error) {
				read[i], err = l.read(ctx, block)
				return err
			})
		}
		if err := cmp.Or(reading.Wait(), ctx.Err()); err != nil {
			return err
		}
		for i, responses := range read {
			for offset, response := range responses {
				if response == nil {
					continue
				}
				if err := use(window[i]*l.blockSize+offset, *response); err != nil {
					return err
				}
			}
		}
	}
	return nil
}
