package v1alpha1

import "k8s.io/apimachinery/pkg/util/intstr"

// ShopSpec is what a SolveJob may give beside a planner's table of operations.
type ShopSpec struct {
	// Setups is the table of set-ups between families. It takes the place of a workbook's sheet, as the next two do.
	// +optional
	Setups *Source `json:"setups,omitempty"`
	// Calendar is the table of shifts and downtime.
	// +optional
	Calendar *Source `json:"calendar,omitempty"`
	// Resources is the table of pools of operators or tools. A pod's own resources go in pod.resources.
	// +optional
	Resources *Source `json:"resources,omitempty"`
	// Objective defaults to tardiness if the table has a column due, and otherwise to makespan.
	// +kubebuilder:validation:Enum=tardiness;late-jobs;makespan
	// +optional
	Objective string `json:"objective,omitempty"`
	// Columns give headings their meanings. Each is OURS=THEIRS, such as "job=Order No".
	// +kubebuilder:validation:MaxItems=100
	// +optional
	Columns []string `json:"columns,omitempty"`
	// Now is the date or time before which no work is planned. With a warmStart, what had started by then stays, and
	// among equally good schedules the one that moves the fewest operations wins.
	// +optional
	Now *intstr.IntOrString `json:"now,omitempty"`
	// TimeZone is that of the tables' dates and shifts, such as Europe/Berlin. By default the clocks never change.
	// +optional
	TimeZone string `json:"timeZone,omitempty"`
	// DateOrder says how to read a date such as 01/02/2027, if no other date in its table shows that.
	// +kubebuilder:validation:Enum=dmy;mdy
	// +optional
	DateOrder string `json:"dateOrder,omitempty"`
	// SameStep says what rows with one job and step are: choices of machine (either), or all work to be done (both).
	// +kubebuilder:validation:Enum=either;both
	// +optional
	SameStep string `json:"sameStep,omitempty"`
}

// ShopReport holds the figures of a schedule.
type ShopReport struct {
	// Makespan is the time from the start of the plan to the end of its last operation.
	// +optional
	Makespan *float64 `json:"makespan,omitempty"`
	// Unit is that of the makespan and of lateness, if the table names one.
	// +optional
	Unit string `json:"unit,omitempty"`
	// LateJobs counts the jobs that end after they are due.
	// +optional
	LateJobs *int `json:"lateJobs,omitempty"`
	// Moved counts the operations whose machine or start differs from the warmStart's. It is set if now is too.
	// +optional
	Moved *int `json:"moved,omitempty"`
}
