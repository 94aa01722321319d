package report

import (
	"html/template"
	"io"
)

// A View shows a file that a built-in evaluator leaves in a result, at the top of the page.
type View struct {
	File string
	// Show is called only if the result has the file.
	Show func(data []byte) (Shown, error)
}

// Shown is a section that a [View] made. The view must have escaped all that it took from the file.
type Shown struct {
	Title, Text string
	HTML        template.HTML
}

func (p *page) addView(view View) error {
	_, err := p.read(view.File, func(r io.Reader) error {
		data, err := io.ReadAll(r)
		if err != nil {
			return err
		}
		shown, err := view.Show(data)
		p.add(section{Title: shown.Title, Text: shown.Text, HTML: shown.HTML})
		return err
	})
	return err
}
