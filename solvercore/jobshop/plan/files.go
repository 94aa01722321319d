package plan

import (
	"bufio"
	"context"
	"errors"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/espalier-ops/espalier/solvercore/input"
	"github.com/espalier-ops/espalier/solvercore/jobshop"
	"github.com/espalier-ops/espalier/solvercore/table"
	"github.com/espalier-ops/espalier/solvercore/table/workbook"
)

// File is one of a plan's files.
type File struct {
	Name string // for messages; its extension settles doubts
	// Open may be called more than once.
	Open func() (io.ReadCloser, error)
}

// content is an open file whose start can be looked at. Reading it stops when the context ends.
type content struct {
	*bufio.Reader
	io.Closer
	name  string
	start []byte
}

type readerWithContext struct {
	ctx context.Context
	io.Reader
}

func (r readerWithContext) Read(buffer []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	return r.Reader.Read(buffer)
}

func (f File) open(ctx context.Context) (*content, error) {
	const recogniseWithin = 64 << 10
	opened, err := f.Open()
	if err != nil {
		return nil, err
	}
	c := &content{Reader: bufio.NewReaderSize(readerWithContext{ctx, opened}, recogniseWithin), Closer: opened, name: f.Name}
	if c.start, err = c.Peek(recogniseWithin); err != nil && !errors.Is(err, io.EOF) {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

// text returns the file's start as UTF-8.
func (c *content) text() string {
	text, _ := io.ReadAll(input.Text(strings.NewReader(string(c.start)))) // a character may be cut short
	return string(text)
}

func (c *content) all() ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(c, jobshop.MaxFileBytes+1))
	if len(data) > jobshop.MaxFileBytes {
		return nil, input.Errorf("%s: larger than the limit of %d MiB", c.name, jobshop.MaxFileBytes>>20)
	}
	return data, err
}

// isTable reports whether a text file is a planner's table: an early line names at least two of job, machine and
// duration, or its name says so and it is in no layout of the literature.
func (c *content) isTable(mappings []*mapping) bool {
	const maxTitleLines = 20
	text := c.text()
	lines := strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' })
	for _, line := range lines[:min(len(lines), maxTitleLines+1)] {
		// A comment of a shop, an MPS or an LP file, or an MPS file's data.
		if strings.IndexAny(strings.TrimSpace(line), `#*\`) == 0 || strings.HasPrefix(line, " ") {
			continue
		}
		cells := strings.FieldsFunc(strings.ReplaceAll(line, `"`, ""), func(r rune) bool { return strings.ContainsRune(",;|\t", r) })
		if len(cells) > 1 && namesOperations(&table.Table{Header: table.Header{Columns: cells}}, mappings) {
			return true
		}
	}
	return slices.Contains([]string{".csv", ".tsv"}, strings.ToLower(path.Ext(c.name))) && !jobshop.IsLayout(text)
}

func namesOperations(t *table.Table, mappings []*mapping) bool {
	var copies []*mapping
	for _, m := range mappings {
		copies = append(copies, new(*m))
	}
	s, found := newSheet(t, operationsVocabulary, copies, &findings{}), 0
	for _, meaning := range []role{jobRole, machineRole, durationRole} {
		if s.has(meaning) {
			found++
		}
	}
	return found >= 2
}

// The kinds of table.
const (
	operationsKind = "operations"
	setupsKind     = "setups"
	calendarKind   = "calendar"
	resourcesKind  = "resources"
	scheduleKind   = "schedule"
)

// sheetKinds gives the kind of a workbook's sheet by its name.
var sheetKinds = map[string]string{
	"operations": operationsKind, "setups": setupsKind, "setup": setupsKind, "setuptimes": setupsKind, "changeovers": setupsKind,
	"calendar": calendarKind, "calendars": calendarKind, "shifts": calendarKind, "downtime": calendarKind, "holidays": calendarKind,
	"resources": resourcesKind, "schedule": scheduleKind,
}

// book is an open workbook.
type book struct {
	*workbook.Workbook
	name   string
	byKind map[string][]string // sheets; those of no kind are under ""
}

func (c *content) book() (*book, error) {
	data, err := c.all()
	if err != nil {
		return nil, err
	}
	w, err := workbook.Open(c.name, data)
	if err != nil {
		return nil, err
	}
	b := &book{w, c.name, map[string][]string{}}
	for _, sheet := range w.Sheets() {
		kind := sheetKinds[parseHeading(sheet).key()]
		b.byKind[kind] = append(b.byKind[kind], sheet)
	}
	return b, nil
}

// tables reads the sheets of a kind, without the empty ones.
func (b *book) tables(ctx context.Context, kind string) (tables []*table.Table, err error) {
	for _, sheet := range b.byKind[kind] {
		t, err := b.Table(ctx, sheet)
		if err != nil {
			return nil, err
		}
		if t != nil {
			tables = append(tables, t)
		}
	}
	return tables, nil
}

// operations returns the sheet of that name, or else the only one that looks like it. It notes the sheets left unread.
func (b *book) operations(ctx context.Context, mappings []*mapping, f *findings) (*table.Table, error) {
	sheets, unread := b.byKind[operationsKind], slices.Concat(b.byKind[""], b.byKind[scheduleKind])
	if len(sheets) == 0 {
		sheets, unread = unread, nil
	}
	var found *table.Table
	for _, sheet := range sheets {
		t, err := b.Table(ctx, sheet)
		switch {
		case err != nil && (len(sheets) == 1 || !input.IsError(err)):
			return nil, err
		case t == nil && err == nil:
		case err != nil, len(sheets) > 1 && !namesOperations(t, mappings):
			unread = append(unread, sheet)
		case found != nil:
			return nil, input.Errorf("%s: both this and sheet %q look like the operations; name one of them \"operations\"", found.Name, sheet)
		default:
			found = t
		}
	}
	if found == nil {
		return nil, input.Errorf("%s: no sheet has the columns job, machine and duration; name the sheet of operations \"operations\"", b.name)
	}
	if len(unread) > 0 {
		f.notef("%s: only the sheets operations, setups, calendar and resources are read, and not %s", b.name, quoted(unread))
	}
	return found, nil
}

// readTables reads a file that holds one kind of table: a text, or a workbook's sheets of that kind, or else its only sheet.
func readTables(ctx context.Context, file File, kind string) ([]*table.Table, error) {
	c, err := file.open(ctx)
	if err != nil {
		return nil, err
	}
	defer c.Close()
	if !workbook.Is(c.start) {
		t, err := table.Read(c.name, c)
		return []*table.Table{t}, err
	}
	b, err := c.book()
	if err != nil {
		return nil, err
	}
	if len(b.byKind[kind]) > 0 {
		return b.tables(ctx, kind)
	}
	tables, err := b.tables(ctx, "")
	if err == nil && len(tables) != 1 {
		err = input.Errorf("%s: there is no sheet named %q", c.name, kind)
	}
	return tables, err
}
