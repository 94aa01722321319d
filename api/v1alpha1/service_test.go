package v1alpha1

import (
	"strconv"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestPolicyHistoryIsShortAndHasNoRepeats(t *testing.T) {
	train := &TrainJob{}
	train.Status.State = StateSucceeded
	for i := range 3 * maxPolicyHistory { // each policy wins two trainings
		train.Status.Artifacts = &Artifacts{URI: "s3://out", Files: []Artifact{{Name: PolicyFile, SHA256: strconv.Itoa(i / 2)}}}
		train.PutInService(metav1.Unix(int64(i), 0))
	}
	history := train.Status.History
	if len(history) != maxPolicyHistory {
		t.Fatalf("the history has %d policies", len(history))
	}
	for age, policy := range history {
		if number := 14 - age; policy.SHA256 != strconv.Itoa(number) || policy.Since.Unix() != int64(2*number) {
			t.Errorf("entry %d is %+v", age, policy)
		}
	}
	if history.Find("7") == nil || history.Find("4") != nil {
		t.Error("Find does not match the history")
	}

	train.Status.State = StateFailed
	train.Status.Artifacts.Files[0].SHA256 = "failed"
	if train.PutInService(metav1.Now()) || train.Status.LastGood.SHA256 != "14" {
		t.Errorf("a failed training left %+v in service", train.Status.LastGood)
	}
}
