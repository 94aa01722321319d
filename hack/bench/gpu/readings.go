package main

import (
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/NVIDIA/go-nvml/pkg/nvml"

	"github.com/espalier-ops/espalier/api/v1alpha1"
	"github.com/espalier-ops/espalier/gpuagent"
	"github.com/espalier-ops/espalier/hack/bench/internal/bench"
	"github.com/espalier-ops/espalier/solvercore/nn"
)

// readings sets what the node agent reads through NVML beside what nvidia-smi prints.
func readings(ctx context.Context, _ nn.Device) error {
	cards, err := gpuagent.ReadCards(nvml.New(), nil)
	if err != nil {
		return err
	}
	cmd, cancel := command(ctx, 20*time.Second, "nvidia-smi", "--format=csv,noheader,nounits",
		"--query-gpu=uuid,name,compute_cap,memory.total,memory.free,utilization.gpu,mig.mode.current")
	defer cancel()
	output, err := cmd.Output()
	if err != nil {
		return fmt.Errorf("running nvidia-smi: %w", err)
	}
	return compareReadings(cards, output)
}

func compareReadings(cards []v1alpha1.GPUCard, smi []byte) error {
	reader := csv.NewReader(bytes.NewReader(smi))
	reader.TrimLeadingSpace, reader.FieldsPerRecord = true, 7
	rows, err := reader.ReadAll()
	if err != nil {
		return fmt.Errorf("reading nvidia-smi's table: %w", err)
	}
	if len(rows) != len(cards) {
		return fmt.Errorf("the agent finds %d cards, and nvidia-smi %d", len(cards), len(rows))
	}
	bench.Header("Card", "Reading", "Agent", "nvidia-smi", "Agree")
	for i, card := range cards {
		show := func(name string, ours any, theirs string, agree bool) {
			bench.Row(i, name, ours, theirs, agree)
			if !agree {
				err = errors.Join(err, fmt.Errorf("card %d: the readings of %s differ", i, name))
			}
		}
		row := rows[i]
		show("UUID", card.UUID, row[0], card.UUID == row[0])
		show("model", card.Model, row[1], card.Model == row[1])
		show("compute capability", card.ComputeCapability, row[2], card.ComputeCapability == row[2])
		show("memory, MiB", text(card.MemoryMiB), row[3], near(text(card.MemoryMiB), row[3], 1))
		// These two change between the readings.
		show("free, MiB", text(card.FreeMiB), row[4], near(text(card.FreeMiB), row[4], 256))
		show("utilization, %", text(card.Utilization), row[5], near(text(card.Utilization), row[5], 100))
		show("MIG", card.MIG, row[6], card.MIG == (row[6] == "Enabled"))
		bench.Row(i, "health", string(card.Health)+" "+card.Fault, "", "")
	}
	return err
}

// text writes a reading as nvidia-smi does.
func text[T int32 | int64](reading *T) string {
	if reading == nil {
		return "[N/A]"
	}
	return fmt.Sprint(*reading)
}

func near(ours, theirs string, tolerance float64) bool {
	a, errA := strconv.ParseFloat(ours, 64)
	b, errB := strconv.ParseFloat(theirs, 64)
	if errA != nil || errB != nil {
		return errA != nil && errB != nil
	}
	return math.Abs(a-b) <= tolerance
}
