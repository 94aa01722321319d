package report

import (
	"cmp"
	"fmt"
	"slices"
)

// modelCounts says how far a solve of a folder has got.
type modelCounts struct {
	Total, Solved, Unchanged, Failed int
}

// folderModel is an entry of [ModelsFile].
type folderModel struct {
	Name, State, Message, Result   string
	ExitCode                       int
	Objective, Bound, Gap, Seconds *float64
}

func (m *folderModel) ending() ending {
	r := record{Kind: "SolveJob", Reason: m.Result, ExitCode: m.ExitCode}
	r.Report.Objective = m.Objective
	return r.ending()
}

func (p *page) addFolder() error {
	var list struct{ Models []folderModel }
	if _, err := p.decode(ModelsFile, &list); err != nil {
		return err
	}
	counts, byTone := p.Report.Models, map[tone]int{}
	worstFirst := []tone{bad, doubtful, fair, good}
	slices.SortStableFunc(list.Models, func(a, b folderModel) int {
		return cmp.Compare(slices.Index(worstFirst, a.ending().tone), slices.Index(worstFirst, b.ending().tone))
	})
	g := &grid{Header: []string{"Model", "How it ended", "Objective", "Gap", "Time", "In this run", "Cause"}}
	for i, model := range list.Models {
		ending, cause := model.ending(), ""
		byTone[ending.tone]++
		if model.Result == "" {
			cause = model.Message
		}
		if i < maxListed {
			g.add(model.Name, ending.words, optional(model.Objective, allDigits), optional(model.Gap, percent), optional(model.Seconds, duration),
				yesOrNo(model.State != "unchanged"), cause).tone = ending.tone
		}
	}
	p.judgeFolder(counts.Total, byTone)
	p.show("Solved in this run", count(counts.Solved))
	p.show("Unchanged", count(counts.Unchanged))
	p.show("Failed", count(counts.Failed))
	if len(g.Rows) > 0 {
		p.add(section{Title: "The models", Text: "Those that need a look come first. summary.csv has them all.", Table: g})
	}
	return nil
}

func (p *page) judgeFolder(total int, byTone map[tone]int) {
	proved := byTone[good] + byTone[fair]
	p.Verdict = verdict{Tone: good, Headline: fmt.Sprintf("Solved as far as was asked: %s of %s.", count(proved), counted(total, "model"))}
	if proved < total {
		p.Verdict.Tone = doubtful
		p.say("With a solution, but stopped at a limit: %s. With no solution: %s.", count(byTone[doubtful]), count(total-proved-byTone[doubtful]))
	}
	if byTone[bad] > 0 {
		p.Verdict.Tone = bad
	}
}
