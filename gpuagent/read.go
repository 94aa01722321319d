// Package gpuagent reads a node's GPUs through NVML, and publishes them as a GPUNode and as metrics.
package gpuagent

import (
	"fmt"
	"strings"

	"github.com/NVIDIA/go-nvml/pkg/nvml"

	"github.com/espalier-ops/espalier/api/v1alpha1"
)

// session is one use of the library, between Init and Shutdown.
type session struct{ nvml.Interface }

// has must guard every call: a symbol that an older driver lacks would kill the process.
func (s session) has(symbol string) bool { return s.Extensions().LookupSymbol(symbol) == nil }

// ReadCards opens the library afresh, so that it finds a driver installed since, and holds none open that
// is to be replaced. The previous cards lend their identity to one that no longer answers.
func ReadCards(library nvml.Interface, previous []v1alpha1.GPUCard) ([]v1alpha1.GPUCard, error) {
	if result := library.Init(); result != nvml.SUCCESS {
		return nil, fmt.Errorf("NVML did not start: %w", result)
	}
	defer func() { _ = library.Shutdown() }()
	s := session{library}
	if !s.has("nvmlDeviceGetCount_v2") || !s.has("nvmlDeviceGetHandleByIndex_v2") {
		return nil, fmt.Errorf("NVML cannot list cards: %w", nvml.ERROR_FUNCTION_NOT_FOUND)
	}
	count, result := s.DeviceGetCount()
	if result != nvml.SUCCESS {
		return nil, fmt.Errorf("NVML cannot list cards: %w", result)
	}
	cards := make([]v1alpha1.GPUCard, count)
	for i := range cards {
		device, result := s.DeviceGetHandleByIndex(i)
		if result == nvml.SUCCESS {
			cards[i], result = s.card(device)
		}
		if result != nvml.SUCCESS {
			cards[i] = v1alpha1.GPUCard{Health: v1alpha1.GPULost, Fault: result.Error()}
			if len(previous) == count {
				cards[i].UUID, cards[i].Model = previous[i].UUID, previous[i].Model
			}
		}
	}
	return cards, nil
}

// card fails only if the card is lost.
func (s session) card(device nvml.Device) (card v1alpha1.GPUCard, result nvml.Return) {
	if card.GPUDevice, result = s.device(device); result != nvml.SUCCESS {
		return card, result
	}
	if s.has("nvmlDeviceGetCudaComputeCapability") {
		if major, minor, result := device.GetCudaComputeCapability(); result == nvml.SUCCESS {
			card.ComputeCapability = fmt.Sprintf("%d.%d", major, minor)
		}
	}
	if s.has("nvmlDeviceGetMigMode") {
		mode, _, result := device.GetMigMode()
		card.MIG = result == nvml.SUCCESS && mode == nvml.DEVICE_MIG_ENABLE
	}
	if card.MIG {
		card.Slices = s.slices(device)
	}
	card.Health, card.Fault = s.health(device)
	return card, nvml.SUCCESS
}

// device fails only if the device is lost.
func (s session) device(device nvml.Device) (v1alpha1.GPUDevice, nvml.Return) {
	var d v1alpha1.GPUDevice
	outcome := nvml.SUCCESS
	answered := func(result nvml.Return) bool {
		if result == nvml.ERROR_GPU_IS_LOST || result == nvml.ERROR_RESET_REQUIRED {
			outcome = result
		}
		return result == nvml.SUCCESS
	}
	if s.has("nvmlDeviceGetUUID") {
		if uuid, result := device.GetUUID(); answered(result) {
			d.UUID = uuid
		}
	}
	if s.has("nvmlDeviceGetName") {
		if name, result := device.GetName(); answered(result) {
			d.Model = name
		}
	}
	if s.has("nvmlDeviceGetMemoryInfo") {
		if memory, result := device.GetMemoryInfo(); answered(result) {
			d.MemoryMiB, d.FreeMiB = new(int64(memory.Total>>20)), new(int64(memory.Free>>20))
		}
	}
	if s.has("nvmlDeviceGetUtilizationRates") {
		if rates, result := device.GetUtilizationRates(); answered(result) {
			d.Utilization = new(int32(rates.Gpu))
		}
	}
	return d, outcome
}

func (s session) slices(card nvml.Device) []v1alpha1.GPUSlice {
	if !s.has("nvmlDeviceGetMaxMigDeviceCount") || !s.has("nvmlDeviceGetMigDeviceHandleByIndex") {
		return nil
	}
	places, result := card.GetMaxMigDeviceCount()
	if result != nvml.SUCCESS {
		return nil
	}
	var slices []v1alpha1.GPUSlice
	for i := range places {
		handle, result := card.GetMigDeviceHandleByIndex(i)
		if result != nvml.SUCCESS {
			continue // an empty place
		}
		if device, result := s.device(handle); result == nvml.SUCCESS {
			// A slice is named like "NVIDIA A100-SXM4-40GB MIG 1g.5gb+me", and its resource has a dot for the plus.
			_, profile, _ := strings.Cut(device.Model, " MIG ")
			slices = append(slices, v1alpha1.GPUSlice{GPUDevice: device, Profile: strings.ReplaceAll(profile, "+", ".")})
		}
	}
	return slices
}

func (s session) health(card nvml.Device) (health v1alpha1.GPUHealth, fault string) {
	if s.has("nvmlDeviceGetTotalEccErrors") {
		if count, result := card.GetTotalEccErrors(nvml.MEMORY_ERROR_TYPE_UNCORRECTED, nvml.VOLATILE_ECC); result == nvml.SUCCESS {
			if count > 0 {
				return v1alpha1.GPUUnhealthy, "uncorrected ECC errors"
			}
			health = v1alpha1.GPUHealthy
		}
	}
	if s.has("nvmlDeviceGetRemappedRows") {
		switch _, _, pending, failed, result := card.GetRemappedRows(); {
		case result != nvml.SUCCESS:
		case failed:
			return v1alpha1.GPUUnhealthy, "a row remapping failed"
		case pending:
			return v1alpha1.GPUUnhealthy, "a row remapping waits for a reset"
		default:
			health = v1alpha1.GPUHealthy
		}
	}
	return health, ""
}
