package main

import (
	"strings"
	"testing"

	"github.com/espalier-ops/espalier/api/v1alpha1"
)

func TestReadingsAreCompared(t *testing.T) {
	card := v1alpha1.GPUCard{ComputeCapability: "9.0"}
	card.GPUDevice = v1alpha1.GPUDevice{UUID: "GPU-1", Model: "NVIDIA H100", MemoryMiB: new(int64(81559)), FreeMiB: new(int64(81000))}
	for smi, fault := range map[string]string{
		"GPU-1, NVIDIA H100, 9.0, 81559, 80990, [N/A], Disabled\n": "",
		"GPU-1, NVIDIA H100, 9.0, 40000, 80990, [N/A], Disabled\n": "memory",
		"GPU-1, NVIDIA H100, 9.0, 81559, 80990, 3, Disabled\n":     "utilization",
		"": "nvidia-smi 0",
	} {
		err := compareReadings([]v1alpha1.GPUCard{card}, []byte(smi))
		if (err == nil) != (fault == "") || err != nil && !strings.Contains(err.Error(), fault) {
			t.Errorf("%q: got %v", smi, err)
		}
	}
}
