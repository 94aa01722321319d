package report

import (
	"embed"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"
	"sync"
)

// layout is what page.html shows, from the top.
type layout struct {
	Title, Subtitle string
	Verdict         verdict
	Figures         []figure
	Remarks         []string
	Sections        []section
	Footer          string
}

// verdict answers the reader's first question.
type verdict struct {
	Tone     tone
	Headline string
	Text     []string
}

// A tone is a class in page.css, which gives it a colour and a sign.
type tone string

const (
	good     tone = "good"     // proved, or all that was asked for
	fair     tone = "fair"     // nothing is amiss
	doubtful tone = "doubtful" // usable, with a caveat
	bad      tone = "bad"
)

type figure struct{ Label, Value string }

// section shows whichever of its parts are set.
type section struct {
	Title, Text string
	Charts      []*chart
	Gantt       *gantt
	Table       *grid
	HTML        template.HTML
}

func (l *layout) add(s section) { l.Sections = append(l.Sections, s) }

// say adds a paragraph to the verdict.
func (l *layout) say(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); text != "" {
		l.Verdict.Text = append(l.Verdict.Text, text)
	}
}

// show adds a figure, unless it has no value.
func (l *layout) show(label, value string) {
	if value != "" {
		l.Figures = append(l.Figures, figure{label, value})
	}
}

var (
	//go:embed assets
	assets       embed.FS
	pageTemplate = sync.OnceValue(func() *template.Template { return template.Must(template.ParseFS(assets, "assets/page.html")) })
)

// write embeds only the styles and scripts that the page needs, since a result may have to fit a ConfigMap.
func (l *layout) write(w io.Writer) error {
	styles, scripts := asset("page.css"), asset("page.js")
	if slices.ContainsFunc(l.Sections, func(s section) bool { return len(s.Charts) > 0 }) {
		styles += asset("uplot/uPlot.min.css")
		scripts += "/*\n" + asset("uplot/LICENSE") + "*/\n" + asset("uplot/uPlot.iife.min.js", "chart.js")
	}
	if slices.ContainsFunc(l.Sections, func(s section) bool { return s.Gantt != nil }) {
		styles += asset("gantt.css")
		scripts += asset("clock.js", "gantt.js")
	}
	return pageTemplate().Execute(w, struct {
		*layout
		Styles  template.CSS
		Scripts template.JS
	}{l, template.CSS(styles), template.JS(scripts)})
}

func asset(names ...string) string {
	var text strings.Builder
	for _, name := range names {
		content, err := assets.ReadFile("assets/" + name)
		if err != nil {
			panic(err)
		}
		text.Write(content)
	}
	return text.String()
}
