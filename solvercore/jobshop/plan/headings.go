package plan

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/espalier-ops/espalier/solvercore/input"
)

// role is what a column means.
type role int

const (
	noRole role = iota
	jobRole
	stepRole
	numberRole // an ERP's operation number
	operationRole
	labelRole // an operation's description
	machineRole
	durationRole
	releaseRole
	dueRole
	weightRole
	deadlineRole
	familyRole
	setupRole
	quantityRole
	afterRole
	waitRole
	operatorRole
	fixedRole
	pauseRole
	statusRole
	notesRole
	fromRole
	toRole
	closedFromRole
	closedUntilRole
	daysRole
	openFromRole
	openUntilRole
	nameRole
	countRole
	startRole
	roles
)

// roleNames are the names of the manual, and of --column.
var roleNames = [roles]string{
	"", "job", "step", "operation number", "operation", "operation description", "machine", "duration", "release", "due", "weight",
	"deadline", "family", "setup", "quantity", "after", "wait", "operator", "fixed start", "pause", "status", "notes",
	"from", "to", "closed from", "closed until", "days", "open from", "open until", "name", "count", "start",
}

func (r role) String() string { return roleNames[r] }

// vocabulary lists a table's roles with their other headings, in lower case and without spaces or punctuation.
// A heading after a bar gives way to one before it, or to the role's own name, if a table has both.
type vocabulary map[role]string

const (
	machineHeadings = "machineid machinename machineno machinenumber resource workcenter workcentre | " +
		"resourceid resourcename workcenterid workcentreid workcenterno workctr wc workstation workplace equipment"
	notesHeadings = "note comment comments remarks remark description reason"
)

var operationsVocabulary = vocabulary{
	jobRole: "jobid jobname jobno jobnumber jobnum manufacturingorder productionorder prodorder prodorderno shoporder | " +
		"workorder worksorder workorderno workordernumber workorderid wo wono wonumber mo mono | orderid orderno ordernumber order",
	stepRole: "stepno stepnumber sequence seq position",
	numberRole: "operationno opno opnumber opnum operno opernum opseq oprseq operseq operationseq operationsequence " +
		"routingstep activityno",
	operationRole: "op opid operationid operationname task taskid | taskname opname oper activity",
	labelRole:     "opdescription opdesc operationdesc operationtext operationshorttext",
	machineRole:   machineHeadings,
	durationRole: "processingtime processtime runtime | run expectedduration plannedduration machinetime operationtime optime " +
		"cycletime unittime piecetime prod | time minutes hours mins hrs",
	releaseRole:  "releasetime releasedate earlieststart readytime | earlieststartdate earlieststarttime readydate notbefore availablefrom",
	dueRole:      "duedate duetime dueby duedatetime | requireddate reqduedate needdate needby deliverydate promisedate promiseddate shipdate",
	weightRole:   "jobweight priorityweight tardinessweight latenessweight penalty",
	deadlineRole: "harddeadline deadlinedate deadlinetime mustfinishby",
	familyRole:   "setupfamily setupgroup setupcode setupclass | productfamily",
	setupRole:    "setuptime setupduration changeover changeovertime",
	quantityRole: "qty orderqty orderquantity | pieces pcs lotsize prodqty plannedqty",
	afterRole:    "predecessor predecessors afterjobs dependson",
	waitRole:     "waittime waitingtime waitafter movetime transport transporttime transfertime minlag",
	operatorRole: "operators operatorname worker employee",
	fixedRole:    "fixedstarttime fixedstartdate firmstart frozenstart lockedstart | actualstart",
	pauseRole:    "canpause maypause pausable interruptible",
	statusRole:   "operationstatus opstatus | orderstatus jobstatus state",
	notesRole:    notesHeadings,
}

var setupsVocabulary = vocabulary{
	fromRole:     "fromfamily familyfrom previous",
	toRole:       "tofamily familyto next",
	durationRole: "setup setuptime changeover changeovertime | time minutes hours mins hrs",
	machineRole:  machineHeadings,
	notesRole:    notesHeadings,
}

var calendarVocabulary = vocabulary{
	machineRole:     machineHeadings + " operator name",
	closedFromRole:  "downfrom downtimestart downtimefrom closedstart unavailablefrom",
	closedUntilRole: "closedto downuntil downto downtimeend downtimeto closedend unavailableuntil",
	daysRole:        "day weekday weekdays",
	openFromRole:    "shiftstart opens",
	openUntilRole:   "opento shiftend closes",
	notesRole:       notesHeadings + " shift",
}

var resourcesVocabulary = vocabulary{
	nameRole:  "resource operator pool",
	countRole: "capacity quantity qty number size",
	notesRole: notesHeadings,
}

// lookUp returns the role of a heading's key, and its rank: the lower of two ranks wins.
func (v vocabulary) lookUp(key string) (role, int) {
	for meaning, headings := range v {
		if key == strings.ReplaceAll(meaning.String(), " ", "") {
			return meaning, 0
		}
		for rank, group := range strings.Split(headings, "|") {
			if slices.Contains(strings.Fields(group), key) {
				return meaning, rank
			}
		}
	}
	return noRole, 0
}

// heading is a column's name, taken apart.
type heading struct {
	words    []string // in lower case, without the unit
	unit     string   // in lower case: what stands in brackets, or a last word such as "hours"
	perPiece bool
}

func (h heading) key() string { return strings.Join(h.words, "") }

var (
	perPiece  = regexp.MustCompile(`(?i)(/|(\b|_)per)[ _]*(pc|pcs|piece|part|unit|ea|each|item)\b`)
	camelCase = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)
)

// parseHeading takes apart a heading such as "Run Time (min/pc)" or "setup_hours".
func parseHeading(text string) heading {
	var h heading
	text = camelCase.ReplaceAllString(text, "$1 $2")
	if perPiece.MatchString(text) {
		text, h.perPiece = perPiece.ReplaceAllString(text, ""), true
	}
	text = strings.ToLower(strings.ReplaceAll(text, "#", " no"))
	if at := strings.IndexAny(text, "(["); at >= 0 {
		text, h.unit = text[:at], strings.Trim(text[at:], "()[] .")
	}
	h.words = strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	if last := len(h.words) - 1; last >= 0 && h.unit == "" && unitSizes[h.words[last]] > 0 {
		h.unit = h.words[last]
		if last > 1 && h.words[last-1] == "in" {
			last--
		}
		h.words = h.words[:max(1, last)]
	}
	h.perPiece = h.perPiece || slices.Contains([]string{"cycletime", "unittime", "piecetime"}, h.key())
	return h
}

// ruleWords, in a heading that has no role, suggest that a schedule should respect the column.
var ruleWords = regexp.MustCompile(`\b(` +
	`overlap\w*|transfer|send ?ahead|batch ?(size|capacity|group)|batching|max(imum)? ?(wait|lag|gap|delay|queue)\w*|no ?wait|lag|blocking|` +
	`split\w*|preempt\w*|tear ?down|clean\w*|change ?over|set ?up|queue|wait\w*|transport\w*|efficiency|capacity|` +
	`(alt|alternat\w+|second\w*) ?(machine|resource|work|wc)\w*|machines? ?\d+|tool|tools|tooling|fixture|mou?ld|crew|skills?|operators?|` +
	`pred\w*cessors?|succ\w*ssors?|parent|depend\w*|earliest|latest|deadline|due|remaining|fixed|frozen|locked|pinned|` +
	`duration|shifts?|calendar)\b`)

// looksLikeRule reports whether a heading with no role may be one that a schedule should respect: a rule that the engine
// lacks, a time of some kind, or a slip of the pen for one of ours.
func (h heading) looksLikeRule(v vocabulary) bool {
	key := h.key()
	if key == "weight" { // in a unit of mass, or it would have its role
		return false
	}
	if ruleWords.MatchString(strings.Join(h.words, " ")) || unitSizes[h.unit] > 0 || slices.Contains([]string{"start", "starttime", "startdate"}, key) {
		return true
	}
	for meaning := range v {
		name := strings.ReplaceAll(meaning.String(), " ", "")
		slips := min(len(name)/5, 2)
		if meaning != notesRole && meaning != statusRole && key != "height" && len(key) <= len(name)+slips && input.EditDistance(key, name) <= slips {
			return true
		}
	}
	return false
}
