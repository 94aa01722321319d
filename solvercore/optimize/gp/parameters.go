package gp

import "math"

// Input describes one input, which may span several coordinates, as a one-hot text does.
type Input struct {
	Width int
	// Wide says that the input is expected to act through its logarithm.
	Wide bool
}

// The learned parameters are these, followed by each input's departure from sharedWeight, and then by
// each one's from sharedBlend. Amplitudes, noises and weights are logarithms.
const (
	logAmplitude = iota
	logDetail
	logLinear
	logQuadratic
	logNoise
	logRemoteNoise
	warpShape
	sharedWeight
	sharedBlend
	fixedParameters
)

// prior is a normal distribution cut off at two bounds.
type prior struct{ mean, spread, low, high float64 }

// These replace the usual priors for noisy data.
var noisyPrior, noisyDetailPrior = prior{-5, 3, -20, 2}, prior{-10, 2, -26, 0}

// priors lets the inputs share what they have in common, so that a few points go a long way.
func priors(inputs []Input) []prior {
	weight := -0.5 * math.Log(float64(max(len(inputs), 1))/2)
	all := []prior{
		logAmplitude:   {-2, 3, -16, 2},
		logDetail:      {-8, 5, -26, 2},
		logLinear:      {0, 3, -14, 2},
		logQuadratic:   {-1, 3, -16, 2},
		logNoise:       {-14, 5, -24, 0},
		logRemoteNoise: {-12, 5, -26, 0},
		warpShape:      {0, 4, -maxWarp, maxWarp},
		sharedWeight:   {weight, 1, weight - 3, weight + 4},
		sharedBlend:    {0.5, 0.5, -0.5, 1.5},
	}
	for range inputs {
		all = append(all, prior{0, 1.2, -5, 4})
	}
	for range inputs {
		all = append(all, prior{0, 0.4, -1, 1})
	}
	return all
}

// kernel is the parameters in the form that the arithmetic uses.
type kernel struct {
	amplitude, detail, linear, quadratic, noise, remoteNoise float64
	// relevance (wⱼ²) and blend have an element for each coordinate.
	relevance, blend []float64
}

func newKernel(inputs []Input, parameters []float64) kernel {
	count := float64(max(len(inputs), 1))
	k := kernel{
		amplitude: math.Exp(parameters[logAmplitude]), detail: math.Exp(parameters[logDetail]),
		// These factors give each trend about the variance that its amplitude says, on uniform inputs.
		linear: 12 / count * math.Exp(parameters[logLinear]), quadratic: 80 / count * math.Exp(parameters[logQuadratic]),
		noise: math.Exp(parameters[logNoise]), remoteNoise: math.Exp(parameters[logRemoteNoise]),
	}
	for g, input := range inputs {
		blend := parameters[sharedBlend]
		if input.Wide {
			blend = 1
		}
		for range input.Width {
			k.relevance = append(k.relevance, math.Exp(2*(parameters[sharedWeight]+parameters[fixedParameters+g])))
			k.blend = append(k.blend, blend+parameters[fixedParameters+len(inputs)+g])
		}
	}
	return k
}

// fineness is how many times faster r² grows for the detail, which takes up the kinks and steps that the broad term cannot.
const fineness = 30

// fine turns the broad term's 1/(1 + r²) into the detail's.
func fine(nearness float64) float64 { return nearness / (fineness - (fineness-1)*nearness) }

// local is the covariance, less the trend, at a nearness of 1/(1 + r²).
func (k *kernel) local(nearness float64) float64 {
	f := fine(nearness)
	return k.amplitude*nearness*nearness + k.detail*f*f
}

// slope is the derivative of [kernel.local] by r².
func (k *kernel) slope(nearness, fine float64) float64 {
	return -2 * (k.amplitude*nearness*nearness*nearness + fineness*k.detail*fine*fine*fine)
}
